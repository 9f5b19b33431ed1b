package gate

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A build is all the runs of one CI run. This file has what can be seen only with all of them in view.

// testsOfOtherRuns returns the tests that a run's suite has in the build's other variants,
// and those of other suites that an entry of the run names there too.
// They all read as passed: they are there for names to fit, and their failures are not this run's.
func testsOfOtherRuns(run []*RecordedPart, build [][]*RecordedPart) (tests []*result.Result) {
	own := run[0].Origin
	for _, e := range slices.Concat(build...) {
		results := e.Results
		if e.Origin.Suite != own.Suite {
			results = namedBySharedEntries(e, run)
		} else if e.Origin.Variant == own.Variant {
			continue
		}
		for _, r := range results {
			if r.Outcome != result.Passed {
				r = &result.Result{Test: r.Test, Project: r.Project, File: r.File, Tags: r.Tags, Outcome: result.Passed}
			}
			tests = append(tests, r)
		}
	}
	return tests
}

// namedBySharedEntries returns the tests of another suite's part that are named by an entry which a run has too.
func namedBySharedEntries(other *RecordedPart, run []*RecordedPart) (tests []*result.Result) {
	var shared []*rule.Rule
	for _, q := range other.Snapshot.Rules {
		hasIt := func(e *RecordedPart) bool {
			return slices.ContainsFunc(e.Snapshot.Rules, func(own *rule.Rule) bool { return areOneEntry(own, q) })
		}
		if q.IsName() && !q.Stored && slices.ContainsFunc(run, hasIt) {
			shared = append(shared, q)
		}
	}
	if len(shared) == 0 {
		return nil
	}
	// With no results in view, no name is ambiguous, so each picks all that it fits.
	matches := rule.Match(shared, nil)
	for _, r := range other.Results {
		if len(matches.Picking(r)) > 0 {
			tests = append(tests, r)
		}
	}
	return tests
}

// areOneEntry reports whether two suites' rules come from the same entry of a manifest.
func areOneEntry(a, b *rule.Rule) bool {
	if a.Selector != b.Selector || a.OneSuite || b.OneSuite {
		return false
	}
	// A job names the manifest from its own folder, which may be below the root.
	const upward = `./\`
	return strings.TrimLeft(a.Source, upward) == strings.TrimLeft(b.Source, upward) && a.Issue == b.Issue && a.Reason == b.Reason
}

// RequireOneCommit blocks a build whose variants tested different code.
func (v *Verdict) RequireOneCommit(build [][]*RecordedPart) {
	if mixed := MixedCommits(build); mixed != "" {
		reason := v.Block(KindIncomplete, "%s", mixed)
		reason.Advice = "Have all jobs check out the same commit. Give a job that tests other code its own --suite-id or --run."
	}
}

// MixedCommits names two variants of a suite that tested different code, or returns "".
// A part that does not know its commit shows nothing either way.
func MixedCommits(build [][]*RecordedPart) string {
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
