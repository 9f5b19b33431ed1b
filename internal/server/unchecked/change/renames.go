package change

import (
	"context"
	"math"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

// A Rename says that the test with an ID became another.
type Rename struct {
	OldID   string
	Present model.Named
	// Old is a result of the test as it was, which shows whether it was protected. An import has none.
	Old *result.Result
	// KeepsApart means that one of the two IDs is another test's too. Results are stored by ID, so they cannot be joined,
	// and only what people have said of the test goes with it.
	KeepsApart bool
	// NameTaken means that another test has the old ID from now on, and Displaces that another had the new ID until now.
	NameTaken, Displaces bool
	// KeepsRules leaves the rules with the old name, where neither git nor a person vouches for the rename.
	KeepsRules bool
}

// Rename links some tests with those that they used to be, and logs that the caller decided so. It returns the rules that
// have gone with them. Where a person links them, commit is the trunk's latest, and else it is empty.
func (tx Tx) Rename(ctx context.Context, some []Rename, commit, reason string) ([]model.Rule, error) {
	if err := tx.JoinTests(ctx, some); err != nil {
		return nil, err
	}
	for _, r := range some {
		if err := tx.Log(ctx, actionLink, r.Present.ID, formerIDPrefix+r.OldID, reason); err != nil {
			return nil, err
		}
	}
	return tx.moveRules(ctx, some, commit)
}

// RenameOnce makes those of some renames that no other job has made, and that no person has undone.
// isSameChange reports whether the reason for an earlier rename tells of the change that these come from.
func (tx Tx) RenameOnce(ctx context.Context, some []Rename, reason string, isSameChange func(reason string) bool) error {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	decisions, err := tx.RenameDecisions(ctx)
	if err != nil {
		return err
	}

	var fresh []Rename
	for _, r := range some {
		last := decisions[r.OldID]
		isRepeat := isSameChange(last.Reason)
		if last.To == r.Present.ID && (isRepeat || last.ByHand) || isRepeat && r.KeepsApart {
			continue
		}
		if present, isFormer := renames[r.OldID]; isFormer {
			if !isRepeat || present.ID == r.Present.ID {
				continue
			}
			r.OldID = present.ID // The job of a commit between the two has seen the first half of its way.
		}
		if heir, wasFormer := renames[r.Present.ID]; wasFormer && heir.ID != r.OldID {
			r.KeepsApart = true
		}
		fresh = append(fresh, r)
	}
	if len(fresh) == 0 {
		return nil
	}
	_, err = tx.Rename(ctx, withoutRepeats(fresh), "", reason)
	return err
}

// withoutRepeats returns the first of some renames for each old ID.
func withoutRepeats(some []Rename) []Rename {
	listed := map[string]bool{}
	return slices.DeleteFunc(some, func(r Rename) bool {
		isRepeat := listed[r.OldID]
		listed[r.OldID] = true
		return isRepeat
	})
}

// JoinTests gives some tests the history, labels, notes and alarms of those that they used to be. No rule changes.
// It does not log the renames, since an import brings the entries of those that it makes.
func (tx Tx) JoinTests(ctx context.Context, some []Rename) error {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	watch, err := tx.DB.Watch(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}

	for _, r := range some {
		if r.NameTaken { // The results under that ID say nothing of the test that has it now.
			watch.Release(r.OldID, tx.Now)
		}
		if r.KeepsApart {
			continue
		}
		heir := renames.PresentID(r.Present.ID)
		if renames.PresentID(r.OldID) != r.OldID || heir != r.Present.ID && heir != r.OldID {
			return refusal.Conflict("one of the tests has been renamed already")
		}
		renames.Add(r.OldID, r.Present)
		moveAlarms(&watch.Watch, r)
	}
	if err := tx.moveLabels(ctx, some); err != nil {
		return err
	}
	if err := tx.moveNotes(ctx, some); err != nil {
		return err
	}

	watch.Pass++ // An evaluation that is under way has read the old IDs, and must start again.
	if err := tx.DB.SaveWatch(ctx, tx.Suite.ID, watch); err != nil {
		return err
	}
	return tx.DB.SaveRenames(ctx, tx.Suite.ID, renames)
}

// moveLabels takes all labels off before it puts any on, since two tests may have swapped names.
func (tx Tx) moveLabels(ctx context.Context, some []Rename) error {
	labels, err := tx.DB.Labels(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	for _, r := range some {
		if err := tx.Label(ctx, r.OldID, nil, labels[r.OldID], labelMoved); err != nil {
			return err
		}
	}
	for _, r := range some {
		if err := tx.Label(ctx, r.Present.ID, labels[r.OldID], nil, labelMoved); err != nil {
			return err
		}
	}
	return nil
}

// moveNotes reads all notes before it files any, for the same reason.
func (tx Tx) moveNotes(ctx context.Context, some []Rename) error {
	var moved []model.Triage
	for _, r := range some {
		notes, err := tx.DB.Triages(ctx, tx.Suite.ID, r.OldID, model.Paging{Limit: math.MaxInt32})
		if err != nil {
			return err
		}
		for _, note := range notes.Items {
			note.TestID = r.Present.ID
			moved = append(moved, note)
		}
	}
	return tx.DB.RefileTriages(ctx, moved)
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

// moveRules gives the active rules of some renamed tests the new names, and returns those rules.
// It ends the rules of a test that is gone, if one of them has taken its name.
func (tx Tx) moveRules(ctx context.Context, some []Rename, commit string) (moved []model.Rule, _ error) {
	byOldID := map[string]Rename{}
	displaced := map[string]bool{}
	for _, r := range some {
		byOldID[r.OldID] = r
		displaced[r.Present.ID] = r.Displaces
	}
	for _, q := range tx.Active {
		r, isRenamed := byOldID[q.TestID]
		if !isRenamed && displaced[q.TestID] && q.OnBranch(tx.Suite.Trunk()) {
			if _, err := tx.End(ctx, q, "its test is gone, and another has taken its name"); err != nil {
				return nil, err
			}
		}
		if !isRenamed || r.KeepsRules || !tx.mayFollow(q, r) {
			continue
		}
		q = q.MovedTo(r.Present, tx.Now, commit)
		if err := tx.saveMovedRule(ctx, q, "its test has moved or been renamed"); err != nil {
			return nil, err
		}
		moved = append(moved, q)
	}
	return moved, nil
}

// mayFollow is false for a rule of another branch, whose names the trunk does not change. It is false too for a rule that
// its test was protected against, and which a move must not put in force.
func (tx Tx) mayFollow(q model.Rule, r Rename) bool {
	outlasted := q.Grant(tx.Suite.Protection).ExceptProtected
	return q.OnBranch(tx.Suite.Trunk()) && (outlasted == nil || !outlasted.Covers(r.Old))
}

func (tx Tx) saveMovedRule(ctx context.Context, q model.Rule, reason string) error {
	if err := tx.DB.MoveRule(ctx, q); err != nil {
		return err
	}
	return tx.Log(ctx, "rule.move", q.ID, q.String(), reason)
}
