package gate

import (
	"slices"

	"sickbay/internal/result"
)

// A build is all the runs of one CI run. This file has what can be seen only with all of them in view.

// testsOfOtherRuns returns the tests that a run's suite has in the build's other variants.
// They all read as passed: they are there for names to fit, and their failures are not this run's.
func testsOfOtherRuns(run []*Evidence, build [][]*Evidence) (tests []*result.Result) {
	own := run[0].Origin
	for _, e := range slices.Concat(build...) {
		if e.Origin.Suite != own.Suite || e.Origin.Variant == own.Variant {
			continue
		}
		for _, r := range e.Results {
			if r.Outcome != result.Passed {
				r = &result.Result{Test: r.Test, Project: r.Project, File: r.File, Tags: r.Tags, Outcome: result.Passed}
			}
			tests = append(tests, r)
		}
	}
	return tests
}

// RequireOneCommit blocks a build whose variants tested different code.
func (v *Verdict) RequireOneCommit(build [][]*Evidence) {
	if mixed := MixedCommits(build); mixed != "" {
		reason := v.Block(KindIncomplete, "%s", mixed)
		reason.Advice = "Have all jobs check out the same commit. Give a job that tests other code its own --suite-id or --run."
	}
}

// MixedCommits names two variants of a suite that tested different code, or returns "".
// A part that does not know its commit shows nothing either way.
func MixedCommits(build [][]*Evidence) string {
	for i, run := range build {
		for _, earlier := range build[:i] {
			a, b := earlier[0].Origin, run[0].Origin
			bothKnown := a.Commit != "" && b.Commit != ""
			if a.Suite == b.Suite && bothKnown && !a.SameChange(b) {
				return describeCommits(earlier[0], run[0])
			}
		}
	}
	return ""
}
