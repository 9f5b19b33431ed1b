package triage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// A Lab runs one test, the subject, under conditions.
type Lab interface {
	// Try runs the subject in a process that has run no test before. A failure of the subject is not an error.
	Try(context.Context, Conditions) (Observation, error)
	// Command returns a command of the runner's own that may give the conditions, or nil if it has none.
	Command(Conditions) []string
}

// A WideLab can make several trials at the same time, each with files of its own.
type WideLab interface {
	Lab
	// Width returns how many trials the idle cores have room for.
	Width() int
	TryTogether(context.Context, []Conditions) ([]Observation, error)
}

// An Observation is what became of the subject in one trial.
type Observation struct {
	// Outcome is Skipped if the subject did not run.
	Outcome  result.Outcome
	Failures []result.Failure
	// Trouble is what went wrong around the subject, which may be why it did not run.
	Trouble string
	// FailedCases and SkippedCases name subtests or parameter sets of the subject.
	FailedCases, SkippedCases []string
	Company
	// Repeats means that the user's command, unlike a plain trial, runs each test more than once in a process.
	Repeats bool
	// Files are the log of a failure, and the other files that the failure left.
	Files []string

	// Rounds says, for each time that the subject ran in the process, whether it failed.
	Rounds []bool
	// OwnTime is how long the subject itself took, on average.
	OwnTime time.Duration
	// Cut means that the trial did not end within the time that its conditions allow.
	Cut bool
	// Levers are those that the runner has.
	Levers []Lever
	// Changes are those of a watched trial.
	Changes []SharedStateChange
	// Left holds the files that the trial left changed. If it ran its tests apart, they are those that the subject met.
	Left []string
	// OthersFailed are the other tests that failed.
	OthersFailed []Ref
}

// outcomes says whether each run failed that a trial under some conditions counts as. Only rounds count singly.
func (o Observation) outcomes(c Conditions) []bool {
	switch {
	case !o.ran():
		return nil
	case c.Rounds == 0:
		return []bool{o.failed()}
	case o.failed() && !slices.Contains(o.Rounds, true):
		return append(slices.Clone(o.Rounds), true) // The last round hung or crashed, and left no outcome.
	case len(o.Rounds) == 0:
		return []bool{false}
	}
	return o.Rounds
}

// verb says in a word what became of a subject that ran.
func (o Observation) verb() string {
	if o.failed() {
		return "failed"
	}
	return "passed"
}

// ran reports whether the trial reached the subject.
func (o Observation) ran() bool {
	return o.Outcome != result.Skipped
}

// failed reports whether the subject failed, even if it then passed on a retry.
func (o Observation) failed() bool {
	return o.ran() && o.Outcome != result.Passed
}

// NeverRan is the error for a subject that its runner skips, or does not reach.
type NeverRan struct{ Trouble string }

func (n NeverRan) Error() string {
	if n.Trouble == "" {
		return "the test was skipped, or its runner did not find it"
	}
	return fmt.Sprintf("the test did not run: %s", n.Trouble)
}
