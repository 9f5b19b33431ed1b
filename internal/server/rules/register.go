package rules

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/unchecked/history"
)

// A Register has a suite's rules of every source, and knows which tests they pick.
type Register struct {
	// Rules has the entries of the default branch's manifest, and then the stored rules, oldest first.
	Rules   []model.Rule
	grants  []*rule.Rule
	byID    history.KnownTests
	known   tests
	matches *rule.Matches
}

// Register reads one, with the stored rules that have ended or without.
func (s Service) Register(ctx context.Context, name string, ended bool) (*Register, error) {
	entries, err := s.query.Entries(ctx, name)
	if err != nil {
		return nil, err
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return nil, err
	}
	g, now := &Register{}, s.now()
	stored, err := s.store.ActiveRules(ctx, name, now)
	if ended {
		stored, err = s.store.AllRules(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		g.Rules, g.grants = append(g.Rules, model.ListedRule(e, name).At(now)), append(g.grants, e.Rule())
	}
	for _, r := range stored {
		g.Rules, g.grants = append(g.Rules, r.At(now)), append(g.grants, r.Grant(suite.Protection))
	}
	if g.byID, err = s.history.Known(ctx, name, nil); err != nil {
		return nil, err
	}
	g.known = g.byID.All()
	// Only an entry's name can fit two tests, and matching the rest by ID would hash every test.
	byEntry := rule.Match(g.grants[:len(entries)], nil)
	g.matches = rule.Match(g.grants, slices.DeleteFunc(slices.Clone(g.known), func(r *result.Result) bool {
		q, miss := byEntry.For(r)
		return q == nil && miss == nil
	}))
	for i, q := range g.grants[:len(entries)] {
		if fits := g.matches.Fits(q); len(fits) == 1 && q.Test != "" {
			g.Rules[i].TestID, g.Rules[i].Name, g.Rules[i].Scope = fits[0].ID(), fits[0].Name(), fits[0].Scope
		}
	}
	return g, nil
}

// Expired returns the entries of the manifest that have, any of which blocks every run.
func (g *Register) Expired() []model.Rule {
	return slices.DeleteFunc(slices.Clone(g.Rules), func(r model.Rule) bool { return r.Source != model.FromManifest || r.Status != model.RuleExpired })
}

// Written returns one of the rules as its source has it, where an entry may name its test otherwise than in full.
func (g *Register) Written(r model.Rule) *rule.Rule {
	return g.grants[slices.IndexFunc(g.Rules, func(own model.Rule) bool { return own.ID == r.ID && own.Target == r.Target && own.Name == r.Name })]
}

// Of returns the rules that pick a test, in any project and on any branch.
func (g *Register) Of(id string) []model.Rule {
	own := g.byID.Of(id)
	if own == nil {
		own = g.known.named(id)
	}
	return g.picking(own)
}

func (g *Register) picking(some tests) (rules []model.Rule) {
	var positions []int
	for _, r := range some {
		positions = append(positions, g.matches.Picking(r)...)
	}
	slices.Sort(positions)
	for _, i := range slices.Compact(positions) {
		rules = append(rules, g.Rules[i])
	}
	return rules
}

// Beside returns the active rules that match some of what a target does.
func (g *Register) Beside(t model.Target) []model.Rule {
	ended := func(r model.Rule) bool { return r.Status != model.RuleActive }
	entries := slices.DeleteFunc(g.picking(g.known.matching(t)), func(r model.Rule) bool { return r.Source != model.FromManifest })
	stored := slices.DeleteFunc(slices.Clone(g.Rules), func(r model.Rule) bool { return r.Source == model.FromManifest || ended(r) })
	return append(slices.DeleteFunc(entries, ended), g.known.overlapping(t, stored)...)
}

// Selector returns the tests that the rule at a position picks.
func (g *Register) Selector(position int) rule.Selector { return g.grants[position].Selector }
