package company

import (
	"sickbay/internal/core/result"
)

// A place is where a test's next rerun is made.
//
// The files that a command leaves can mislead a rerun in two ways. With them, a test passes that needs one, though it
// fails in each new checkout. Without them, a test passes that another process breaks by writing one.
type place uint8

const (
	// inCheckout is for a command that left nothing.
	inCheckout place = iota
	// withoutLeftovers has the project and the temporary folder as they were before the command.
	withoutLeftovers
	// amidLeftovers is the checkout, for a test that has passed without them, and without the tests of other processes.
	amidLeftovers
)

// MindLeftovers tells the docket that the command has left files. It is called before the first rerun.
func (d *Docket) MindLeftovers() {
	for _, h := range d.hearings {
		h.place = withoutLeftovers
	}
}

// notePass takes in a pass in the test's company.
func (h *hearing) notePass(again *result.Result) {
	switch {
	case h.place == withoutLeftovers && h.hasStrangers:
		h.place = amidLeftovers
		h.passWithout = again.Attempts
	case h.place == amidLeftovers:
		h.reruns.Passed = true
		h.attempts = append(h.attempts, h.passWithout...)
	default:
		h.reruns.Passed = true
		h.attempts = append(h.attempts, again.Attempts...)
	}
}

// noteFailure takes in a failure in the test's company.
func (h *hearing) noteFailure(again *result.Result) {
	if h.place != amidLeftovers {
		h.reruns.Failed++
		h.attempts = append(h.attempts, again.Attempts...)
		return
	}

	h.failuresAmidLeftovers++
	switch {
	case h.failuresAmidLeftovers < h.failuresAllowed:
	case h.suite.subject == nil:
		h.reruns.Doubt = "it passed only without the files that the command left, which another process may have written"
	default:
		// A file does the harm. Only the whole suite can show whether that is written before the test runs, or after.
		h.usualCompany = h.suite
		h.place = withoutLeftovers
		h.unvouched = nil
	}
}
