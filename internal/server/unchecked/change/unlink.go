package change

import (
	"context"
	"math"
	"slices"

	"sickbay/internal/core/model"
)

// Revive makes some former IDs tests of their own again, each with its own results, because the trunk has run them.
// Rules, labels and notes stay with the tests that moved on. Where the trunk has run such a test too, a newcomer has its
// old name, and automations are kept off that for as long as the results under the name are another test's.
func (tx Tx) Revive(ctx context.Context, formerIDs []string, ran map[string]bool, reason string) error {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	watch, err := tx.DB.Watch(ctx, tx.Suite.ID)
	if err != nil {
		return err
	}
	for _, id := range formerIDs {
		present, renamed := renames[id]
		if !renamed {
			continue
		}
		delete(renames, id)
		if ran[present.ID] {
			watch.Release(id, tx.Now)
		}
		if err := tx.Log(ctx, actionRevive, present.ID, formerIDPrefix+id, reason); err != nil {
			return err
		}
	}

	watch.Pass++
	if err := tx.DB.SaveWatch(ctx, tx.Suite.ID, watch); err != nil {
		return err
	}
	return tx.DB.SaveRenames(ctx, tx.Suite.ID, renames)
}

// Unlink undoes the links of some former names. Each is a test of its own again, with the results, earlier names, labels,
// notes and active rules that it brought. It returns those rules.
func (tx Tx) Unlink(ctx context.Context, formers []model.Named, reason string) ([]model.Rule, error) {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return nil, err
	}
	log, err := tx.wholeLog(ctx)
	if err != nil {
		return nil, err
	}
	decisions := renameDecisionsIn(log)

	var unlinked []string
	for _, former := range formers {
		present, renamed := renames[former.ID]
		if !renamed {
			continue
		}
		splitOff(renames, former, decisions)
		unlinked = append(unlinked, former.ID)

		taken, given := labelsMovedIn(log, former.ID, decisions[former.ID])
		if err := tx.returnLabels(ctx, former.ID, present.ID, taken, given); err != nil {
			return nil, err
		}
		if err := tx.returnNotes(ctx, former.ID, present.ID, renames); err != nil {
			return nil, err
		}
		if err := tx.Log(ctx, actionUnlink, present.ID, formerIDPrefix+former.ID, reason); err != nil {
			return nil, err
		}
	}
	if err := tx.DB.SaveRenames(ctx, tx.Suite.ID, renames); err != nil {
		return nil, err
	}
	return tx.returnRules(ctx, unlinked)
}

// splitOff takes a former name from its test, with the still earlier names that came by way of it.
func splitOff(renames model.Renames, former model.Named, decisions map[string]RenameDecision) {
	present := renames[former.ID]
	delete(renames, former.ID)
	for id, heir := range renames {
		next := id
		for steps := 0; heir.ID == present.ID && next != "" && next != present.ID && steps <= len(renames); steps++ {
			next = decisions[next].To
			if next == former.ID {
				renames[id] = former
				break
			}
		}
	}
}

func (tx Tx) returnLabels(ctx context.Context, formerID, presentID string, taken, given []string) error {
	const reason = "the tests were unlinked"
	if err := tx.Label(ctx, formerID, taken, nil, reason); err != nil {
		return err
	}
	onlyFormers := slices.DeleteFunc(given, func(label string) bool { return !slices.Contains(taken, label) })
	return tx.Label(ctx, presentID, nil, onlyFormers, reason)
}

// returnNotes files under a former ID the notes that were written of it, or of a name that now leads to it.
func (tx Tx) returnNotes(ctx context.Context, formerID, presentID string, renames model.Renames) error {
	notes, err := tx.DB.Triages(ctx, tx.Suite.ID, presentID, model.Paging{Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	var returned []model.Triage
	for _, note := range notes.Items {
		if renames.PresentID(note.Test.Result().ID()) == formerID {
			note.TestID = formerID
			returned = append(returned, note)
		}
	}
	return tx.DB.RefileTriages(ctx, returned)
}

func (tx Tx) returnRules(ctx context.Context, formerIDs []string) (returned []model.Rule, _ error) {
	for _, q := range tx.Active {
		anyBack := false
		for _, id := range formerIDs {
			var isBack bool
			q, isBack = q.MovedBack(id)
			anyBack = anyBack || isBack
		}
		if !anyBack {
			continue
		}
		if err := tx.saveMovedRule(ctx, q, "its test was unlinked"); err != nil {
			return nil, err
		}
		returned = append(returned, q)
	}
	return returned, nil
}
