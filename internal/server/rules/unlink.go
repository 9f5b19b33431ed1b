package rules

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
	"sickbay/internal/server/unchecked/history"
)

// Unlink makes one of a test's former names a test of its own again, with its subtests and parameter sets.
func (s Service) Unlink(ctx context.Context, in api.UnlinkTestIn) (api.Linked, error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return api.Linked{}, err
	}
	index, err := s.history.Tests(ctx, in.Suite, nil)
	if err != nil {
		return api.Linked{}, err
	}
	present, err := recordedTest(index, index.Renames().PresentID(in.Test))
	if err != nil {
		return api.Linked{}, err
	}

	var out api.Linked
	err = s.changes.Make(ctx, in.Suite, func(tx change.Tx) error {
		decisions, err := tx.RenameDecisions(ctx)
		if err != nil {
			return err
		}
		old, err := formerTest(index, present, in, decisions)
		if err != nil {
			return err
		}

		formers := linkedMembers(index, old, present)
		returned, err := tx.Unlink(ctx, formers, in.Body.Reason)
		out = api.Linked{
			Test:       api.NamedOf(formers[0]),
			FormerIDs:  api.Each(formers, func(former model.Named) string { return former.ID }),
			RulesMoved: api.Each(returned, api.RuleOf),
		}
		return err
	})
	return out, err
}

// formerTest returns the former name of a test that a request means: the one that it names, or else the latest.
func formerTest(
	index history.TestIndex, present rule.NameFit, in api.UnlinkTestIn, decisions map[string]change.RenameDecision,
) (rule.NameFit, error) {
	formerIDs := index.Renames().FormerIDs()[present.ID()]
	if len(formerIDs) == 0 {
		return rule.NameFit{}, refusal.Invalid("%s has no former name, so there is no link to undo", present.Test)
	}

	from := in.Body.From
	if from == "" {
		from = in.Test
	}
	fits := rule.Resolve(rule.Selector{Test: from}, index.Results())
	var meant []string
	for _, fit := range fits {
		if slices.Contains(formerIDs, fit.ID()) {
			meant = append(meant, fit.ID())
		}
	}
	if len(meant) == 0 {
		if !slices.ContainsFunc(fits, func(fit rule.NameFit) bool { return fit.Equal(present.Test) }) {
			return rule.NameFit{}, refusal.NotFound("%s has no former name %.100q", present.Test, from)
		}
		meant = formerIDs
	}

	// Several links may have the same time, and then the last is the one that leads straight to the present name.
	latest := meant[0]
	for _, id := range meant {
		link, best := decisions[id], decisions[latest]
		if link.At.After(best.At) || link.At.Equal(best.At) && link.To == present.ID() {
			latest = id
		}
	}
	return recordedTest(index, latest)
}

// linkedMembers returns a former test, and those of its subtests and parameter sets that lead into the present one.
func linkedMembers(index history.TestIndex, old, present rule.NameFit) []model.Named {
	isPresents := map[string]bool{}
	for _, member := range present.Members {
		isPresents[member.ID()] = true
	}

	formers := []model.Named{model.NamedOf(old.Test)}
	for _, member := range old.Members {
		heir, isFormer := index.Renames()[member.ID()]
		if isFormer && isPresents[heir.ID] && !member.Equal(old.Test) {
			formers = append(formers, model.NamedOf(member.Test))
		}
	}
	return formers
}
