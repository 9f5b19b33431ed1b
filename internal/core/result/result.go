package result

import (
	"slices"
	"strings"
	"time"
)

// An Outcome is what became of an attempt or a result.
type Outcome uint8

// Failed is the zero value, so that an outcome nobody set is never green.
const (
	Failed Outcome = iota
	Flaky          // passed on a retry; never the outcome of a single attempt
	Passed
	Skipped
)

// A Failure is one thing that went wrong in an attempt.
type Failure struct {
	Message string `json:"message,omitempty"` // what went wrong, usually in a line or two
	Detail  string `json:"detail,omitempty"`  // stack trace or output
	// QuotesSource marks a Detail that lists the test's code. A pattern would
	// match assertions there that did not fail, so guards leave it unread.
	QuotesSource bool `json:"quotesSource,omitzero"`
	// Guards says of each pattern that was tried before secrets were stripped whether the raw text matched it.
	Guards map[string]bool `json:"guards,omitempty"`
}

// Or returns the failure, or another if it says nothing.
func (f Failure) Or(other Failure) Failure {
	if f.Message == "" && f.Detail == "" {
		return other
	}
	return f
}

// NoteGuard keeps whether the failure's raw text matched a pattern.
func (f *Failure) NoteGuard(pattern string, matched bool) {
	if f.Guards == nil {
		f.Guards = map[string]bool{}
	}
	f.Guards[pattern] = matched
}

// Text returns all that is known of the failure, without saying anything twice.
func (f Failure) Text() string {
	if strings.Contains(f.Detail, f.Message) {
		return f.Detail
	}
	return strings.TrimSpace(f.Message + "\n" + f.Detail)
}

// Account returns what went wrong, without any listing of the source.
func (f Failure) Account() string {
	if f.QuotesSource && f.Message != "" {
		return f.Message
	}
	return f.Text()
}

// A failure that is kept out of a verdict is written to reports with one of
// these notes before its message, so that the truth can be read back.
const (
	MutedNote = "Quarantined failure"
	HeldNote  = "Failure held for retry"
)

// CutMuted returns the message that follows such a note, if text starts with one.
func CutMuted(text string) (message string, ok bool) {
	for _, note := range []string{MutedNote, HeldNote} {
		if rest, ok := strings.CutPrefix(text, note); ok {
			return strings.TrimLeft(rest, ": "), true
		}
	}
	return "", false
}

// An Attempt is one execution of a test.
type Attempt struct {
	Outcome  Outcome
	Duration time.Duration
	Failures []Failure
	// Attachments are the paths of files that it left, such as a trace.
	Attachments []string
}

// A Result is a test's attempts in one part and project.
type Result struct {
	Test
	Project  string
	File     string
	Tags     []string // each with its leading "@"
	Attempts []Attempt
	Line     int32
	Outcome  Outcome

	// Cached marks a result that the runner replayed without running the test.
	Cached bool
	// BySubtests marks a Go test that has a failed subtest, which fails it too.
	// Its Failures hold its own output, which may or may not be a failure.
	BySubtests bool
	// FlakyFails marks a result whose runner counts a pass on retry as a failure.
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
	outcome, failed := Skipped, false
	for _, a := range attempts {
		switch {
		case a.Outcome == Failed:
			outcome, failed = Failed, true
		case a.Outcome == Passed && failed:
			outcome = Flaky
		case a.Outcome == Passed:
			outcome = Passed
		}
	}
	return outcome
}

// Follow takes in an earlier run of the same test, whose outcome stands if it failed an attempt.
func (r *Result) Follow(earlier *Result) {
	if earlier.FailedAnAttempt() {
		r.Outcome = min(r.Outcome, earlier.Outcome)
		r.Attempts = slices.Concat(earlier.Attempts, r.Attempts)
		r.FlakyFails = r.FlakyFails || earlier.FlakyFails
	}
}

// repeat adds another execution of the same test. It is not known to be a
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
	r.Cached = r.Cached && again.Cached
	r.FlakyFails = r.FlakyFails || again.FlakyFails
	r.Withheld = r.Withheld && again.Withheld
	r.Apart = r.Apart && again.Apart
	r.SelfSkipped = r.SelfSkipped || again.SelfSkipped
	r.Concurrent = r.Concurrent || again.Concurrent
}
