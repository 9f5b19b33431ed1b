package gate

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// Earlier releases read Bun's JUnit reports, and some others, as Playwright's. So a history may have a machine for a test's
// project, and the test's groups for its scope. Such a test is not missing from a run that has it under its present name.

// withoutMachines returns a baseline in which such tests have the names that a run has for them.
func withoutMachines(baseline []Expected, ran []*result.Result) []Expected {
	if !slices.ContainsFunc(baseline, func(e Expected) bool { return e.Project != "" }) {
		return baseline
	}

	realProjects := map[string]bool{"": true}
	for _, r := range ran {
		realProjects[r.Project] = true
	}
	wasOnMachine := func(e Expected) bool { return !realProjects[e.Project] }
	if !slices.ContainsFunc(baseline, wasOnMachine) {
		return baseline
	}

	present := byFormerID(ran)
	renamed := slices.Clone(baseline)
	for i, expected := range baseline {
		r := present[expected.Test().ID()]
		if r != nil && wasOnMachine(expected) {
			renamed[i].Case = result.NewCase(r)
		}
	}
	return renamed
}

// byFormerID returns the results that have no project, under each ID that they may have had on a machine.
func byFormerID(ran []*result.Result) map[string]*result.Result {
	found := map[string]*result.Result{}
	namesakes := map[string]int32{}
	for _, r := range ran {
		if r.Project != "" {
			continue
		}
		former := formerName(r.Test)
		name := former.ID()
		former.Ordinal = namesakes[name]
		namesakes[name]++

		found[former.ID()] = r
		found[r.ID()] = r
	}
	return found
}

// formerName returns a test as it was read then: one title, under Bun's class, which has the groups from the inside out.
func formerName(test result.Test) result.Test {
	former := result.Test{Scope: test.Scope, Path: []string{test.Title() + test.Params}}
	groups := slices.Clone(test.Path[:len(test.Path)-1])
	if len(groups) > 0 {
		slices.Reverse(groups)
		former.Scope = strings.Join(groups, " > ")
	}
	return former
}
