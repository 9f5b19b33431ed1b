package change

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// A Rename says that the test with an ID became another.
type Rename struct {
	OldID   string
	Present model.Named
}

// Rename gives some tests the history, labels, notes and alarms of those that they used to be. No rule changes.
func (tx Tx) Rename(ctx context.Context, some []Rename, reason string) error {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	labels, err := tx.DB.Labels(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	watch, err := tx.DB.Watch(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}

	for _, r := range some {
		if renames.PresentID(r.OldID) != r.OldID || renames.PresentID(r.Present.ID) != r.Present.ID {
			return refusal.Conflict("one of the tests has been renamed already")
		}
		renames.Add(r.OldID, r.Present)
		moveAlarms(&watch.Watch, r)
		if err := tx.moveAnnotations(ctx, r, labels[r.OldID]); err != nil {
			return err
		}
		if err := tx.Log(ctx, "test.rename", r.Present.ID, "from "+r.OldID, reason); err != nil {
			return err
		}
	}

	watch.Pass++ // An evaluation that is under way has read the old IDs, and must start again.
	if err := tx.DB.SaveWatch(ctx, tx.Suite.ID, watch); err != nil {
		return err
	}
	return tx.DB.SaveRenames(ctx, tx.Suite.ID, renames)
}

func (tx Tx) moveAnnotations(ctx context.Context, r Rename, labels []string) error {
	const reason = "the test was renamed"
	if err := tx.Label(ctx, r.OldID, nil, labels, reason); err != nil {
		return err
	}
	if err := tx.Label(ctx, r.Present.ID, labels, nil, reason); err != nil {
		return err
	}
	return tx.DB.MoveTriages(ctx, tx.Suite.ID, r.OldID, r.Present.ID)
}

// moveAlarms hands a test's alarms on, so that their issues stay the same. A person's release holds for the new name too.
func moveAlarms(watch *model.Watch, r Rename) {
	if at, released := watch.Released[r.OldID]; released {
		watch.Release(r.Present.ID, at)
	}
	for i, alarm := range watch.Alarms {
		isPresentsOwn := func(other model.Alarm) bool {
			return other.ID == r.Present.ID && other.Automation == alarm.Automation && other.Project == alarm.Project
		}
		if alarm.ID == r.OldID && !slices.ContainsFunc(watch.Alarms, isPresentsOwn) {
			watch.Alarms[i].Named = r.Present
		}
	}
}

// UndoRenames makes some former IDs tests of their own again, each with its own results. Labels and notes stay where they are.
func (tx Tx) UndoRenames(ctx context.Context, formerIDs []string, reason string) error {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	for _, id := range formerIDs {
		present, renamed := renames[id]
		if !renamed {
			continue
		}
		delete(renames, id)
		if err := tx.Log(ctx, "test.unrename", present.ID, "from "+id, reason); err != nil {
			return err
		}
	}
	return tx.DB.SaveRenames(ctx, tx.Suite.ID, renames)
}
