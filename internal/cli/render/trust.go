package render

import (
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
)

// Untrusted is the JSON form of why a run is not trusted.
type Untrusted struct {
	Kind    result.Distrust `json:"kind"`
	Message string          `json:"message"`
}

// NewUntrusted returns the JSON form of why a run is not trusted, or nil if it is.
func NewUntrusted(trust result.TrustStatus) *Untrusted {
	if trust.Trusted() {
		return nil
	}
	return &Untrusted{Kind: trust.Distrust, Message: trust.String()}
}

// trustLine says why the run is untrusted, or returns "". Where that is by design, as for a pull request,
// it is worth a line only beside a failure, which someone may expect to count.
func (o Options) trustLine(v gate.Verdict) string {
	if o.Trust == nil || o.Trust.Trusted() {
		return ""
	}
	if nothingFailed := v.Counts.Failed+v.Counts.Flaky == 0; nothingFailed && o.Trust.Distrust.IsByDesign() {
		return ""
	}
	return "This run is " + o.Trust.String() + ", so it does not count toward automatic quarantine."
}
