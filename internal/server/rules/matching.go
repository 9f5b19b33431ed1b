package rules

import (
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A testList has a result for each test and project. Rules are matched against it as the gate would match them.
type testList []*result.Result

// matching returns the results that a target picks.
func (all testList) matching(target model.Target) testList {
	matches := rule.Match([]*rule.Rule{{Selector: target.Selector()}}, nil)
	return slices.DeleteFunc(slices.Clone(all), func(r *result.Result) bool { return !matches.Covers(r) })
}

// withID returns the results of the test that was recorded under an ID, in each of its projects.
func (all testList) withID(id string) testList {
	fits := rule.Resolve(rule.Selector{Test: id}, all)
	if len(fits) == 0 {
		return nil
	}
	return fits[0].OwnResults()
}

// protectedBy reports whether a protection covers one of some of the list's tests. A test's first parameter set
// speaks for it even if it has a result of its own, since any upload can give it one.
func (all testList) protectedBy(protection *rule.Protection, some testList) bool {
	for _, test := range some {
		if protection.Covers(test) {
			return true
		}
		isParameterSet := func(r *result.Result) bool { return r.Params != "" && r.Within(test.Test) }
		if first := slices.IndexFunc(all, isParameterSet); first >= 0 && protection.Covers(all[first]) {
			return true
		}
	}
	return false
}

// overlapping returns those of some stored rules that match something that a target does.
// It is what "still matching" means, wherever that is said.
func (all testList) overlapping(target model.Target, rules []model.Rule) (found []model.Rule) {
	matched := all.matching(target)
	selectors := make([]*rule.Rule, len(rules))
	for i, r := range rules {
		selectors[i] = &rule.Rule{Selector: r.Selector()}
	}
	matches := rule.Match(selectors, matched)

	for i, r := range rules {
		if !mayOverlap(r.Branch, target.Branch) || !mayOverlap(r.Project, target.Project) {
			continue
		}
		if !rule.VariantsMayOverlap(r.Variant, target.Variant) {
			continue
		}
		// Where history knows nothing of the target, only the fields can tell.
		overlapsByFields := len(matched) == 0 && mayOverlap(r.TestID, target.TestID)
		if overlapsByFields || len(matches.Fits(selectors[i])) > 0 {
			found = append(found, r)
		}
	}
	return found
}

// mayOverlap compares the same field of two targets. One that is empty matches anything.
func mayOverlap(a, b string) bool { return a == "" || b == "" || a == b }

// distinct returns each test once, with its projects.
func (all testList) distinct() []api.Match {
	// A target may match a whole suite, and a list that grew to that size would leave several times as much garbage.
	found := make([]api.Match, 0, len(all))
	positions := make(map[string]int, len(all))
	for _, r := range all {
		test := model.NamedOf(r.Test)
		position, seen := positions[test.ID]
		if !seen {
			position = len(found)
			positions[test.ID] = position
			found = append(found, api.Match{Named: api.NamedOf(test)})
		}
		if r.Project != "" && !slices.Contains(found[position].Projects, r.Project) {
			found[position].Projects = append(found[position].Projects, r.Project)
		}
	}
	return found
}
