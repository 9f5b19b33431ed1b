package shard

import (
	"cmp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Timing is how long a test usually takes in one project, and the command that last ran it.
type Timing struct {
	*result.Result
	Load
}

// A Choice is the tests that a job runs: all but those that some selectors pick, or only those.
type Choice struct {
	Selectors []rule.Selector `json:"selectors,omitempty"`
	Only      bool            `json:"only,omitzero"`
}

// Weigh returns the load of each unit. A test that the job leaves out adds nothing to it.
func Weigh(timings []Timing, choice Choice) map[string]Load {
	rules, tests := make([]*rule.Rule, len(choice.Selectors)), make([]*result.Result, len(timings))
	for i, selector := range choice.Selectors {
		rules[i] = &rule.Rule{Selector: selector}
	}
	for i, t := range timings {
		tests[i] = t.Result
	}
	matches, loads := rule.Match(rules, tests), map[string]Load{}
	for i, micros := range ownTimes(timings) {
		unit := unitOf(tests[i])
		load := Load{max(loads[unit].Step, timings[i].Step), loads[unit].Micros} // of several steps, any will do
		if matches.Covers(tests[i]) == choice.Only {
			load.Micros += micros
		}
		loads[unit] = load
	}
	return loads
}

func unitOf(r *result.Result) string {
	if r.Scope == r.File || strings.Contains(r.Scope, "/") { // a file's name may have a $ too
		return r.Scope
	}
	return result.Outermost(r.Scope)
}

// ownTimes returns the time of each test apart from its subtests. Go
// counts those in their parent's time too, unless they are parallel.
func ownTimes(timings []Timing) []int64 {
	key := func(t result.Test, project string) [3]string { return [3]string{t.Scope, t.Name(), project} }
	positions, deepestFirst := map[[3]string]int{}, make([]int, len(timings))
	for i, t := range timings {
		if deepestFirst[i] = i; t.Style == result.StyleGo {
			positions[key(t.Test, t.Project)] = i
		}
	}
	slices.SortFunc(deepestFirst, func(a, b int) int { return cmp.Compare(len(timings[b].Path), len(timings[a].Path)) })
	own, below := make([]int64, len(timings)), make([]int64, len(timings))
	for _, i := range deepestFirst {
		t := timings[i]
		own[i] = max(t.Micros-below[i], 0)
		for outer, ok := t.Parent(); ok && t.Style == result.StyleGo; outer, ok = outer.Parent() {
			if parent, timed := positions[key(outer, t.Project)]; timed { // a title with a slash has no test for its first half
				below[parent] += own[i] + below[i]
				break
			}
		}
	}
	return own
}
