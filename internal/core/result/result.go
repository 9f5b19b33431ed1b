package result

import (
	"cmp"
	"slices"
	"time"
)

// An Outcome is what became of an attempt or a result.
type Outcome uint8

// Failed is the zero value, so that an outcome nobody set is never green.
// They go from worst to best, so that min gives the outcome that stands.
const (
	Failed Outcome = iota
	Flaky          // passed on a retry; never the outcome of a single attempt
	Passed
	Skipped
)

// An Attempt is one run of a test.
type Attempt struct {
	Outcome  Outcome
	Duration time.Duration
	Failures []Failure
	// Attachments are the paths of files that it left, such as a trace.
	Attachments []string
}

// A Result is a test's attempts in one part and project, and under one label if the part's executions have labels.
type Result struct {
	Test
	Project string
	// Label is that of the executions in which the test ran.
	Label    string
	File     string
	Tags     []string // each with its leading "@"
	Attempts []Attempt
	// Reruns is set for a failure that sickbay has run again in its usual company.
	Reruns *Reruns
	// Blame is set for a failure that blocks, once the history has been asked whose it is.
	Blame   *Blame
	Line    int32
	Outcome Outcome

	// Cached marks a result that the runner replayed without running the test.
	Cached bool
	// BySubtests marks a Go test that has a failed subtest, which fails it too.
	// Its Failures hold its own output, which may or may not be a failure.
	BySubtests bool
	// FlakyFails marks a result whose pass on retry still counts as a failure: its runner says so, or the pass was in a rerun.
	FlakyFails bool
	// Withheld marks a test that sickbay kept from running, for a skip rule or a lane.
	Withheld bool
	// Apart marks a test that ran without its suite, which may be why it passed.
	Apart bool
	// SelfSkipped marks a test that began, and then chose to skip for a reason that may lie in what
	// another test left behind. A static skip lacks it, and so does one that plainly cannot depend on a test.
	SelfSkipped bool
	// Concurrent marks a test that ran beside others of its scope, so that its place among the results says
	// nothing of which came first. The other results of a scope are in the order in which they ran, or would have.
	Concurrent bool
}

// Fails reports whether the runner counts the result against the run.
func (r *Result) Fails() bool {
	return r.Outcome == Failed || r.Outcome == Flaky && r.FlakyFails
}

// Where returns the words that follow a test's name to give the result's project and label, as in " in webkit", or "".
func (r *Result) Where() (words string) {
	for _, place := range []string{r.Project, r.Label} {
		if place != "" {
			words += " in " + place
		}
	}
	return words
}

// FailedAnAttempt reports whether the test failed, even if it then passed on a retry.
func (r *Result) FailedAnAttempt() bool {
	return r.Outcome == Failed || r.Outcome == Flaky
}

// PassedOnce reports whether any attempt passed.
func (r *Result) PassedOnce() bool {
	return slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return a.Outcome == Passed })
}

// Duration returns the time spent in all attempts.
func (r *Result) Duration() (total time.Duration) {
	for _, a := range r.Attempts {
		total += a.Duration
	}
	return total
}

// Failures returns the failures of all attempts, in order.
func (r *Result) Failures() (all []Failure) {
	for _, a := range r.Attempts {
		all = append(all, a.Failures...)
	}
	return all
}

// Attachments returns the paths of the files that all attempts left.
func (r *Result) Attachments() (all []string) {
	for _, a := range r.Attempts {
		all = append(all, a.Attachments...)
	}
	return all
}

// Retried returns the outcome of attempts that are known to be retries: the
// last one decides. A retry that was skipped does not undo a failure.
func Retried(attempts []Attempt) Outcome {
	outcome := Skipped
	anyFailed := false
	for _, attempt := range attempts {
		switch {
		case attempt.Outcome == Failed:
			outcome = Failed
			anyFailed = true
		case attempt.Outcome == Passed && anyFailed:
			outcome = Flaky
		case attempt.Outcome == Passed:
			outcome = Passed
		}
	}
	return outcome
}

// Follow takes in an earlier run of the same test, whose outcome stands if it failed an attempt.
func (r *Result) Follow(earlier *Result) {
	if earlier.FailedAnAttempt() {
		if r.Outcome != Failed {
			r.Reruns = cmp.Or(r.Reruns, earlier.Reruns)
		}
		r.Outcome = min(r.Outcome, earlier.Outcome)
		r.Attempts = slices.Concat(earlier.Attempts, r.Attempts)
		r.FlakyFails = r.FlakyFails || earlier.FlakyFails
	}
}

// repeat adds another run of the same test. It is not known to be a
// retry, so the worse outcome stands.
func (r *Result) repeat(again *Result) {
	switch {
	case r.Fails() && again.Fails():
		r.BySubtests = r.BySubtests && again.BySubtests
	case again.Fails():
		r.BySubtests = again.BySubtests
	}
	r.Outcome = min(r.Outcome, again.Outcome)
	r.Attempts = append(r.Attempts, again.Attempts...)
	r.Reruns = cmp.Or(r.Reruns, again.Reruns)
	r.Cached = r.Cached && again.Cached
	r.FlakyFails = r.FlakyFails || again.FlakyFails
	r.Withheld = r.Withheld && again.Withheld
	r.Apart = r.Apart && again.Apart
	r.SelfSkipped = r.SelfSkipped || again.SelfSkipped
	r.Concurrent = r.Concurrent || again.Concurrent
}
