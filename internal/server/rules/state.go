package rules

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// SetState replaces a test's own rules in one step.
func (s Service) SetState(ctx context.Context, in api.SetStateIn) (api.StateChange, error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return api.StateChange{}, err
	}
	target := model.Target{TestID: in.Test}
	if err := checkTarget(target); err != nil {
		return api.StateChange{}, err
	}
	tests, err := s.testList(ctx, in.Suite, in.Body.Protection)
	if err != nil {
		return api.StateChange{}, err
	}

	catalog, err := s.store.Catalog(ctx, in.Suite)
	if err != nil {
		return api.StateChange{}, err
	}

	out := api.StateChange{State: in.Body.State}
	err = s.changes.Make(ctx, in.Suite, func(tx change.Tx) error {
		reason := cmp.Or(in.Body.Reason, "the test was set to "+string(out.State))
		ended, others, err := endOwnRules(ctx, tx, in.Test, catalog.LiteralIDsOf(in.Test), reason)
		if err != nil {
			return err
		}
		out.Ended = api.Each(ended, api.RuleOf)
		out.StillMatching = api.Each(tests.overlapping(target, others), api.RuleOf)
		if out.State == model.Enabled {
			return tx.Release(ctx, in.Test)
		}

		wanted := api.NewRule{Target: api.TargetOf(target), Action: rule.Mute, Terms: in.Body.Terms}
		if out.State == model.Skipped {
			wanted.Action = rule.Skip
		}
		created, err := create(ctx, tx, wanted, tests)
		if err != nil {
			return err
		}
		out.Created = new(api.RuleOf(created))
		return nil
	})
	return out, err
}

// endOwnRules deactivates the rules that name a test by its ID, a former one, or one that an earlier release gave it.
// It returns them, and the active rules that are left.
func endOwnRules(
	ctx context.Context, tx change.Tx, testID string, literalIDs []string, reason string,
) (ended, others []model.Rule, _ error) {
	renames, err := tx.DB.Renames(ctx, tx.Suite.ID)
	if err != nil {
		return nil, nil, err
	}
	for _, r := range tx.Active {
		isOwn := r.TestID == testID || renames.PresentID(r.TestID) == testID || slices.Contains(literalIDs, r.TestID)
		if !isOwn {
			others = append(others, r)
			continue
		}
		r, err := tx.End(ctx, r, reason)
		if err != nil {
			return nil, nil, err
		}
		ended = append(ended, r)
	}
	return ended, others, nil
}
