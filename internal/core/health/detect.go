// Package health tells flakes from breakage by a suite's history. Monitors and health are
// pure functions of a log of runs, so a backtest and a server share them. It does no I/O.
package health

import (
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

const (
	day = 24 * time.Hour
	// Window is how long evidence counts.
	Window = rule.ProofDays * day
	// Span is how far back runs matter, since a failure may be proven a flake some days later.
	Span = Window + 7*day
)

// A Run is one attempt of a variant, with all its shards and legs. A test that any of them failed has failed.
type Run struct {
	// Build is the key that it shares with the other jobs of its CI run.
	Build, Variant, Branch, Commit string
	Started                        time.Time
	OnDefaultBranch                bool
	// Queued marks a merge queue's run. Its failures may be the fault of a change that never merges.
	Queued bool
	// Apart marks tests that ran without their suite, which may be why they passed.
	Apart bool
	// Outage marks a run whose failures say nothing of its tests.
	Outage bool
	// CutShort marks a run in which some job died, so that it may lack a leg.
	CutShort bool
	Failures []FailedTest

	ran, failed, hard set
	// furtherLegs holds the tests that a second leg ran, then those that a third did, and so on.
	furtherLegs []set
}

// NewRun returns a run with no results yet.
func NewRun(o result.Origin, defaultBranch string) *Run {
	// A project with no branches has only one line of runs. A tag or a detached checkout names no branch either, but is of other code.
	branchless := o.Branch == "" && o.DefaultBranch == "" && o.Platform == ""
	return &Run{
		Build: o.Run, Variant: o.Variant, Branch: o.Branch, Commit: o.Commit, Started: o.Started,
		OnDefaultBranch: branchless || o.Branch == defaultBranch, Queued: o.Event == result.EventMergeQueue,
	}
}

// A TestNumber is one in one project. They are numbered densely, from 0.
type TestNumber int32

// A FailedTest is a test whose first attempt failed.
type FailedTest struct {
	Test TestNumber
	// Signatures has at least one. The first stands for its cause.
	Signatures []result.Signature
	// Hard means that no retry passed.
	Hard bool
}

// Pass adds a test that passed at once.
func (r *Run) Pass(t TestNumber) { r.ran.add(t) }

// Fail adds a test that did not.
func (r *Run) Fail(f FailedTest) {
	r.Failures = append(r.Failures, f)
	r.ran.add(f.Test)
	if r.failed.add(f.Test); f.Hard {
		r.hard.add(f.Test)
	}
}

// Add adds a result. One that was not really executed, or failed only with its subtests, is no evidence.
func (r *Run) Add(t TestNumber, res *result.Result) {
	switch {
	case res.Outcome == result.Skipped || res.Cached || res.BySubtests:
	case res.Outcome == result.Passed:
		r.Pass(t)
	default:
		r.Fail(FailedTest{t, res.Signatures(), res.Outcome == result.Failed})
	}
}

// Ran reports whether a test was executed.
func (r *Run) Ran(t TestNumber) bool { return r.ran.has(t) }

// AddLeg notes that one more leg has executed a test which the run has already.
func (r *Run) AddLeg(t TestNumber) {
	next := r.countFurtherLegs(t)
	if next == len(r.furtherLegs) {
		r.furtherLegs = append(r.furtherLegs, nil)
	}
	r.furtherLegs[next].add(t)
}

func (r *Run) countFurtherLegs(t TestNumber) (count int) {
	for count < len(r.furtherLegs) && r.furtherLegs[count].has(t) {
		count++
	}
	return count
}

// IsOutage reports whether too many of the tests that ran have failed for each to have a fault of its own.
func IsOutage(failed, ran int) bool {
	return failed > 1 && failed == ran || result.Mass(failed, ran)
}

// A set has a bit for each test.
type set []uint64

func (s set) has(t TestNumber) bool { return int(t/64) < len(s) && s[t/64]>>(t%64)&1 == 1 }

func (s *set) add(t TestNumber) {
	if short := int(t/64) + 1 - len(*s); short > 0 {
		*s = append(*s, make(set, short)...)
	}
	(*s)[t/64] |= 1 << (t % 64)
}
