package triage

import "time"

// The time box is shared out, so that a slow test still gets to the later checks.
const (
	// A series of runs that measures a rate may use a fifth of the box.
	measuringShare = 5
	// A search, which tries one thing after another in the hope of a lead, may use a twentieth.
	searchingShare = 20

	// A triage is hurried if its box holds fewer starts of the runner than this.
	startsToBeThorough = 25
)

// share returns one of so many equal parts of the time box.
func (r *runbook) share(parts int) time.Duration {
	return r.brief.Box / time.Duration(parts)
}

// startShare returns a function that reports whether a check that starts now has used its share of the time box.
func (r *runbook) startShare(parts int) (timeIsUp func() bool) {
	end := r.brief.Now().Add(r.share(parts))
	return func() bool { return r.trials.stopped() || r.brief.Now().After(end) }
}

// hurried reports whether the runner starts so slowly that the box has room only for the least proof.
func (r *runbook) hurried() bool {
	return r.alone.quickest*startsToBeThorough > r.brief.Box
}
