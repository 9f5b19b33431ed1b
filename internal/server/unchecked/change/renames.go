package change

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// The audit log's entries on renames have the present ID as their subject, and the former ID in their detail.
const (
	actionRename   = "test.rename"
	actionUnrename = "test.unrename"
	formerIDPrefix = "from "
)

// A Rename says that the test with an ID became another.
type Rename struct {
	OldID   string
	Present model.Named
}

// Rename joins some tests with those that they used to be, and logs that the caller decided so.
func (tx Tx) Rename(ctx context.Context, some []Rename, reason string) error {
	if err := tx.JoinTests(ctx, some); err != nil {
		return err
	}
	for _, r := range some {
		if err := tx.Log(ctx, actionRename, r.Present.ID, formerIDPrefix+r.OldID, reason); err != nil {
			return err
		}
	}
	return nil
}

// JoinTests gives some tests the history, labels, notes and alarms of those that they used to be. No rule changes.
// It does not log the renames, since an import brings the entries of those that it makes.
func (tx Tx) JoinTests(ctx context.Context, some []Rename) error {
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
		if err := tx.Log(ctx, actionUnrename, present.ID, formerIDPrefix+id, reason); err != nil {
			return err
		}
	}
	return tx.DB.SaveRenames(ctx, tx.Suite.ID, renames)
}

// A RenameDecision is the making or the undoing of a rename.
type RenameDecision struct {
	At     time.Time
	Undone bool
}

// RenameDecisions returns, by former ID, the audit log's latest word on each rename.
// It goes by time, since an import adds old entries to the end of the log.
func (tx Tx) RenameDecisions(ctx context.Context) (map[string]RenameDecision, error) {
	log, err := tx.DB.Events(ctx, tx.Suite.ID, model.Paging{Limit: math.MaxInt32})
	if err != nil {
		return nil, err
	}

	latest := map[string]RenameDecision{}
	for _, event := range log.Items { // newest first, which settles a tie
		if event.Action != actionRename && event.Action != actionUnrename {
			continue
		}
		id := strings.TrimPrefix(event.Detail, formerIDPrefix)
		if event.At.After(latest[id].At) {
			latest[id] = RenameDecision{At: event.At, Undone: event.Action == actionUnrename}
		}
	}
	return latest, nil
}
