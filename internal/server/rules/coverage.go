package rules

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// A Coverage is the tests that a rule matches in the latest complete run, or that it would match if it were made.
type Coverage struct {
	api.Preview
	// Beside are the other active rules that match some of the same tests.
	Beside []model.Rule
	// Broad means that the rule is not for one test alone.
	Broad bool
}

// CoverageOfTarget returns what a new rule for a target would match.
func (s Service) CoverageOfTarget(ctx context.Context, suite string, target model.Target) (Coverage, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return Coverage{}, err
	}
	preview, err := s.Preview(ctx, api.PreviewIn{InSuite: api.InSuite{Suite: suite}, Body: api.TargetOf(target)})
	if err != nil {
		return Coverage{}, err
	}
	register, err := s.Register(ctx, suite, false)
	if err != nil {
		return Coverage{}, err
	}

	broad := target.TestID == "" || len(preview.Matches) > 1
	return Coverage{Preview: preview, Beside: register.Beside(target), Broad: broad}, nil
}

// CoverageOfRule returns what one of a suite's stored rules matches.
func (s Service) CoverageOfRule(ctx context.Context, suite model.Suite, r model.Rule) (Coverage, error) {
	coverage, err := s.CoverageOfTarget(ctx, suite.ID, r.Target)
	if err != nil {
		return Coverage{}, err
	}
	isThisRule := func(other model.Rule) bool { return other.ID == r.ID }
	coverage.Beside = slices.DeleteFunc(coverage.Beside, isThisRule)

	// An automatic rule, and one that lasts too long to cover protected tests, may pick fewer tests than its target does.
	mayPickFewer := r.Source == model.Automatic || suite.Protection.IsTooLong(r.CreatedAt, r.EndsAt)
	if !mayPickFewer {
		return coverage, nil
	}

	register, err := s.Register(ctx, suite.ID, true)
	if err != nil {
		return Coverage{}, err
	}
	var picked []api.Match
	for _, match := range coverage.Matches {
		if slices.ContainsFunc(register.Of(match.ID), isThisRule) {
			picked = append(picked, match)
		}
	}
	coverage.Matches = picked
	return coverage, nil
}
