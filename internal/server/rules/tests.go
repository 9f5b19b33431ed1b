package rules

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// tests has a result, with no meaning to its outcome, for each test and project. Rules are matched against them as the gate would.
type tests []*result.Result

// known returns all that a suite has recorded. The caller's own protection may be nil.
func (s Service) known(ctx context.Context, suite string, own *rule.Protection) (tests, error) {
	known, err := s.history.Known(ctx, suite, own)
	return known.All(), err
}

// matching returns those that a target picks.
func (all tests) matching(t model.Target) tests {
	m := rule.Match([]*rule.Rule{{Selector: t.Selector()}}, all)
	return slices.DeleteFunc(slices.Clone(all), func(r *result.Result) bool { return !m.Covers(r) })
}

// named returns the first few tests that an ID or a name stands for. One that has only
// parameter sets has no result of its own, so it takes the file and tags of its first.
func (all tests) named(text string) (named tests) {
	q := &rule.Rule{Selector: rule.Selector{Test: text}}
	if text == "" {
		return nil
	}
	for _, t := range rule.Match([]*rule.Rule{q}, all).Fits(q) {
		own := slices.DeleteFunc(slices.Clone(all), func(r *result.Result) bool { return !r.Equal(t) })
		if len(own) == 0 {
			family := *all[slices.IndexFunc(all, func(r *result.Result) bool { return r.Within(t) })]
			family.Test, own = t, tests{&family}
		}
		named = append(named, own...)
	}
	return named
}

// protectedBy reports whether a protection covers one of some tests that all has. A test's first parameter set
// speaks for it even if it has a result of its own, since any upload can give it one.
func (all tests) protectedBy(p *rule.Protection, some tests) bool {
	for _, test := range some {
		if p.Covers(test) {
			return true
		}
		isParameterSet := func(r *result.Result) bool { return r.Params != "" && r.Within(test.Test) }
		if first := slices.IndexFunc(all, isParameterSet); first >= 0 && p.Covers(all[first]) {
			return true
		}
	}
	return false
}

// overlapping returns the rules that match something that a target does.
func (all tests) overlapping(t model.Target, rules []model.Rule) (found []model.Rule) {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	matched, selectors := all.matching(t), make([]*rule.Rule, len(rules))
	for i, r := range rules {
		selectors[i] = &rule.Rule{Selector: r.Selector()}
	}
	m := rule.Match(selectors, matched)
	for i, r := range rules {
		if !agree(r.Branch, t.Branch) || !agree(r.Project, t.Project) {
			continue
		}
		// Where history knows nothing of the target, only the fields can tell.
		if len(matched) == 0 && agree(r.TestID, t.TestID) || len(m.Fits(selectors[i])) > 0 {
			found = append(found, r)
		}
	}
	return found
}

func name(r *result.Result) model.Named {
	return model.Named{ID: r.ID(), Name: r.Name(), Scope: r.Scope}
}

// matches returns each test once, with its projects.
func matches(some tests) (found []api.Match) {
	positions := map[string]int{}
	for _, r := range some {
		test := name(r)
		if _, seen := positions[test.ID]; !seen {
			positions[test.ID], found = len(found), append(found, api.Match{Named: api.NamedOf(test)})
		}
		if m := &found[positions[test.ID]]; r.Project != "" {
			m.Projects = append(m.Projects, r.Project)
		}
	}
	return found
}
