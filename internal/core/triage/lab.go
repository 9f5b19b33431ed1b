package triage

import (
	"context"
	"fmt"

	"sickbay/internal/core/result"
)

// A Lab runs one test, the subject, under conditions.
type Lab interface {
	// Try runs the subject once, in a fresh process. A failure of the subject is not an error.
	Try(context.Context, Conditions) (Observation, error)
	// Command returns a command of the runner's own that may give the conditions, or nil if it has none.
	Command(Conditions) []string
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
