package health

import (
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// A Run is one attempt of a variant, with all its shards and legs. A test that any of them failed has failed.
type Run struct {
	// Build is the key that the run shares with the other jobs of its CI run.
	Build           string
	Variant         string
	Branch          string
	Commit          string
	Started         time.Time
	OnDefaultBranch bool
	// Queued marks a merge queue's run. Its failures may be the fault of a change that never merges.
	Queued bool
	// Apart marks a run of tests without their suite, which may be why they passed.
	Apart bool
	// Outage marks a run whose failures say nothing of its tests.
	Outage bool
	// CutShort marks a run in which some job died, so that it may lack a leg.
	CutShort bool
	// Labels are those of its executions, such as the names of tox's environments.
	Labels   []string
	Failures []FailedTest

	// ran holds the tests that were executed, failed those that failed an attempt, and failedHard those that never passed.
	ran, failed, failedHard testSet
	// furtherLegs holds the tests that a second leg ran, then those that a third did, and so on.
	furtherLegs []testSet
}

// NewRun returns a run with no results yet.
func NewRun(origin result.Origin, defaultBranch string) *Run {
	// A project with no branches has only one line of runs, which counts as its default branch.
	// A tag or a detached checkout names no branch either, but is of other code.
	branchless := origin.Branch == "" && origin.DefaultBranch == "" && origin.Platform == ""
	return &Run{
		Build:           origin.Run,
		Variant:         origin.Variant,
		Branch:          origin.Branch,
		Commit:          origin.Commit,
		Started:         origin.Started,
		OnDefaultBranch: branchless || origin.Branch == defaultBranch,
		Queued:          origin.Event == result.EventMergeQueue,
	}
}

// A TestNumber stands for one test in one project. The caller numbers tests densely, from 0.
type TestNumber int32

// A FailedTest is a test whose first attempt failed.
type FailedTest struct {
	Test TestNumber
	// Signatures holds at least one signature of the failure. The first stands for its cause.
	Signatures []result.Signature
	// Hard means that no retry passed.
	Hard bool
}

// Pass adds a test that passed at its first attempt.
func (r *Run) Pass(test TestNumber) {
	r.ran.add(test)
}

// Fail adds a test that failed its first attempt.
func (r *Run) Fail(failure FailedTest) {
	r.Failures = append(r.Failures, failure)
	r.ran.add(failure.Test)
	r.failed.add(failure.Test)
	if failure.Hard {
		r.failedHard.add(failure.Test)
	}
}

// Add adds a test's result. A test that was not really executed, or failed only through its subtests, is no evidence
// and is left out.
func (r *Run) Add(test TestNumber, res *result.Result) {
	if res.Outcome == result.Skipped || res.Cached || res.BySubtests {
		return
	}
	if res.Outcome == result.Passed {
		r.Pass(test)
		return
	}
	r.Fail(FailedTest{Test: test, Signatures: res.Signatures(), Hard: res.Outcome == result.Failed})
}

// Ran reports whether the run executed a test.
func (r *Run) Ran(test TestNumber) bool {
	return r.ran.has(test)
}

// passedOnRetry reports whether a test failed an attempt in the run, and then passed.
func (r *Run) passedOnRetry(test TestNumber) bool {
	return r.failed.has(test) && !r.failedHard.has(test)
}

// AddLeg notes that one more leg has executed a test which the run has already.
func (r *Run) AddLeg(test TestNumber) {
	next := r.countFurtherLegs(test)
	if next == len(r.furtherLegs) {
		r.furtherLegs = append(r.furtherLegs, nil)
	}
	r.furtherLegs[next].add(test)
}

// countFurtherLegs returns how many legs have executed a test, apart from the first.
func (r *Run) countFurtherLegs(test TestNumber) int {
	count := 0
	for count < len(r.furtherLegs) && r.furtherLegs[count].has(test) {
		count++
	}
	return count
}

// countHardFailures returns in how many legs a test failed hard.
func (r *Run) countHardFailures(test TestNumber) int {
	if !r.failedHard.has(test) {
		return 0
	}
	if r.countFurtherLegs(test) == 0 {
		return 1 // This spares the search for nearly all runs.
	}
	count := 0
	for _, failure := range r.Failures {
		if failure.Test == test && failure.Hard {
			count++
		}
	}
	return count
}

// hasLabelsOf reports whether the run has executions under all the labels that another has.
func (r *Run) hasLabelsOf(other *Run) bool {
	return !slices.ContainsFunc(other.Labels, func(label string) bool { return !slices.Contains(r.Labels, label) })
}

// where names the run in a phrase, so that a person can look it up.
func (r *Run) where() string {
	if r.Commit == "" {
		return "in run " + r.Build
	}
	return fmt.Sprintf("on commit %.7s", r.Commit)
}

// IsOutage reports whether too many of the tests that ran have failed for each to have a fault of its own.
func IsOutage(failed, ran int) bool {
	allOfSeveral := failed > 1 && failed == ran
	return allOfSeveral || result.Mass(failed, ran)
}
