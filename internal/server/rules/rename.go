package rules

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
	"sickbay/internal/server/unchecked/history"
)

// Link records that one test became another, and so did its subtests and parameter sets.
func (s Service) Link(ctx context.Context, in api.LinkTestIn) (api.Linked, error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return api.Linked{}, err
	}
	index, err := s.history.Tests(ctx, in.Suite, nil)
	if err != nil {
		return api.Linked{}, err
	}
	old, err := recordedTest(index, in.Test)
	if err != nil {
		return api.Linked{}, err
	}
	present, err := recordedTest(index, in.Body.To)
	if err != nil {
		return api.Linked{}, err
	}
	if in.Test == in.Body.To {
		return api.Linked{}, refusal.Invalid("the two names mean the same test, %s", in.Test)
	}

	out := api.Linked{Test: api.NamedOf(model.NamedOf(present.Test))}
	if isRepeat := index.Renames().PresentID(in.Test) == in.Body.To; isRepeat {
		return out, nil
	}

	renames := pairMembers(old, present)
	if err := checkRenames(ctx, index, renames); err != nil {
		return api.Linked{}, err
	}
	for _, r := range renames {
		out.FormerIDs = append(out.FormerIDs, r.OldID)
	}
	err = s.changes.Make(ctx, in.Suite, func(tx change.Tx) error {
		trunk, err := tx.DB.LatestOnTrunk(ctx, tx.Suite)
		if err != nil {
			return err
		}
		moved, err := tx.Rename(ctx, renames, trunk.Commit, in.Body.Reason)
		if err != nil {
			return err
		}

		out.RulesMoved = api.Each(moved, api.RuleOf)
		for _, r := range tx.Active {
			hasMoved := slices.ContainsFunc(moved, func(other model.Rule) bool { return other.ID == r.ID })
			if !hasMoved && slices.Contains(out.FormerIDs, r.TestID) {
				out.RulesLeft = append(out.RulesLeft, api.RuleOf(r))
			}
		}
		return nil
	})
	return out, err
}

// recordedTest returns the test that was recorded under an ID, whatever it has become since.
func recordedTest(index history.TestIndex, id string) (rule.NameFit, error) {
	fits := rule.Resolve(rule.Selector{Test: id}, index.Results())
	if len(fits) != 1 || !result.IsID(id) {
		return rule.NameFit{}, refusal.NotFound("the suite has recorded no test with the ID %.40q", id)
	}
	return fits[0], nil
}

// pairMembers returns a test's rename, and one for each of its subtests and parameter sets that the new test has too.
func pairMembers(old, present rule.NameFit) []change.Rename {
	presentIDs := map[string]bool{}
	for _, member := range present.Members {
		presentIDs[member.ID()] = true
	}

	renames := []change.Rename{{OldID: old.ID(), Present: model.NamedOf(present.Test), Old: old.OwnResults()[0]}}
	paired := map[string]bool{old.ID(): true}
	for _, member := range old.Members {
		moved := member.Test
		moved.Scope = present.Scope
		moved.Style = present.Style
		moved.Path = slices.Concat(present.Path, member.Path[len(old.Path):])
		if presentIDs[moved.ID()] && !paired[member.ID()] {
			paired[member.ID()] = true
			renames = append(renames, change.Rename{OldID: member.ID(), Present: model.NamedOf(moved), Old: member})
		}
	}
	return renames
}

// checkRenames refuses to join the histories of tests that are not one after the other.
func checkRenames(ctx context.Context, index history.TestIndex, renames []change.Rename) error {
	var pairs [][2]string
	var ids []string
	for _, r := range renames {
		pairs = append(pairs, [2]string{r.OldID, r.Present.ID})
		ids = append(ids, r.OldID, r.Present.ID)
	}
	for _, id := range ids {
		if became, renamed := index.Renames()[id]; renamed {
			return refusal.Conflict("%s has become %s already, with the ID %s", id, became.Name, became.ID)
		}
	}

	// A failure of one beside a pass of the other would look like a flake.
	runs, err := index.RunsWithBoth(ctx, pairs)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if run != "" {
			return refusal.Conflict("the run %.100q has both tests, so one is not the other under a new name", run)
		}
	}

	old, err := index.Resolve(ctx, renames[0].OldID)
	if err != nil {
		return err
	}
	present, err := index.Resolve(ctx, renames[0].Present.ID)
	if err != nil {
		return err
	}
	if old[0].LastOnTrunk.After(present[0].LastOnTrunk) {
		return refusal.Conflict("the default branch still has %s; link it once a run of that branch has had %s",
			old[0].Name, present[0].Name)
	}
	return nil
}
