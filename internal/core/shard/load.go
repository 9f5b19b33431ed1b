package shard

import (
	"cmp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Load is how long a unit or a test takes, and which command runs it.
type Load struct {
	// Step identifies the command.
	Step   string
	Micros int64
}

// A Timing is how long a test usually takes in one project, and the command that last ran it.
type Timing struct {
	*result.Result
	Load
}

// A Choice is the tests that a job runs: all but those that some selectors pick or, with Only, just those.
type Choice struct {
	Selectors []rule.Selector `json:"selectors,omitempty"`
	Only      bool            `json:"only,omitzero"`
}

// UnitLoads adds up the timings of tests to the load of each unit. A test that the job leaves out adds no time.
func UnitLoads(timings []Timing, choice Choice) map[string]Load {
	matches := choice.match(timings)
	micros := timesWithoutSubtests(timings)

	loads := map[string]Load{}
	for i, timing := range timings {
		unit := unitOf(timing.Result)
		load := loads[unit]
		load.Step = max(load.Step, timing.Step) // If several steps run a unit, any one of them will do.

		jobRunsIt := matches.Covers(timing.Result) == choice.Only
		if jobRunsIt {
			load.Micros += micros[i]
		}
		loads[unit] = load
	}
	return loads
}

// match applies the choice's selectors to the tests that have a timing.
func (c Choice) match(timings []Timing) *rule.Matches {
	rules := make([]*rule.Rule, len(c.Selectors))
	for i, selector := range c.Selectors {
		rules[i] = &rule.Rule{Selector: selector}
	}
	tests := make([]*result.Result, len(timings))
	for i, timing := range timings {
		tests[i] = timing.Result
	}
	return rule.Match(rules, tests)
}

// unitOf returns the unit that a test belongs to. That is its scope, but a nested Java class, such as Outer$Inner,
// runs with its outermost class. A path stays whole, since a file's name may have a $ too.
func unitOf(r *result.Result) string {
	isPath := r.Scope == r.File || strings.Contains(r.Scope, "/")
	if isPath {
		return r.Scope
	}
	return result.Outermost(r.Scope)
}

// timesWithoutSubtests returns the time of each test apart from its subtests.
// Go counts subtests in their parent's time too, unless they are parallel.
func timesWithoutSubtests(timings []Timing) []int64 {
	goTests := indexGoTests(timings)
	deepestFirst := positions(len(timings))
	slices.SortFunc(deepestFirst, func(a, b int) int { return cmp.Compare(len(timings[b].Path), len(timings[a].Path)) })

	own := make([]int64, len(timings))
	inSubtests := make([]int64, len(timings))
	for _, i := range deepestFirst {
		own[i] = max(timings[i].Micros-inSubtests[i], 0)
		if parent, found := goTests.parentOf(timings[i]); found {
			inSubtests[parent] += own[i] + inSubtests[i]
		}
	}
	return own
}

// A goTestIndex holds the position of each Go test in a list of timings.
type goTestIndex map[goTestKey]int

type goTestKey struct{ scope, name, project string }

func keyOf(test result.Test, project string) goTestKey {
	return goTestKey{scope: test.Scope, name: test.Name(), project: project}
}

func indexGoTests(timings []Timing) goTestIndex {
	index := goTestIndex{}
	for i, timing := range timings {
		if timing.Style == result.StyleGo {
			index[keyOf(timing.Test, timing.Project)] = i
		}
	}
	return index
}

// parentOf returns the position of the nearest test that a Go subtest is part of.
// That may be several levels up, since a title with a slash in it has no test for its first half.
func (index goTestIndex) parentOf(subtest Timing) (position int, found bool) {
	if subtest.Style != result.StyleGo {
		return 0, false
	}
	for outer, ok := subtest.Parent(); ok; outer, ok = outer.Parent() {
		if position, found := index[keyOf(outer, subtest.Project)]; found {
			return position, true
		}
	}
	return 0, false
}
