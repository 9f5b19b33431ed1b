package model

import (
	"fmt"
	"time"
)

// A FixingCommit is the first commit that has a fix.
type FixingCommit struct {
	Commit    string    `json:"commit,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
}

// A Fix is a change after which a test passed.
type Fix struct {
	FixingCommit
	Runs int `json:"runs"`
	// Here and InCI say where it has held. It needs no CI in a project that has none.
	Here     bool      `json:"local"`
	InCI     bool      `json:"inCI"`
	NeedsCI  bool      `json:"needsCI"`
	Verified time.Time `json:"verified,omitzero"`
	Released *Change   `json:"released,omitzero"`
	Reopened *Change   `json:"reopened,omitzero"`
}

// Stands reports whether the fix is verified, and its test has not flaked since.
func (f *Fix) Stands() bool { return f != nil && !f.Verified.IsZero() && f.Reopened == nil }

// watchedDays is how long after its verification a fix can be refuted.
const watchedDays = 90

// WatchedUntil returns the end of the time in which a flake reopens the fix's test, or the zero time.
func (f *Fix) WatchedUntil() time.Time {
	if !f.Stands() || f.Commit == "" {
		return time.Time{}
	}
	return f.Verified.AddDate(0, 0, watchedDays)
}

// Pending says what a fix that has held still needs.
func (f *Fix) Pending(runs int) string {
	switch {
	case !f.Here:
		return "it has held in CI; run the same command on your own machine too"
	case f.Verified.IsZero():
		return fmt.Sprintf("it must hold in CI too; run the same command there, "+
			"or here again once the test has passed %d trusted CI runs that have the fix", runs)
	}
	return ""
}

// A WatchedFix is a fix that a job's flake can refute. Only the job has git, to tell whether its commit has it.
type WatchedFix struct {
	Triage  string `json:"triage"`
	TestID  string `json:"testId"`
	Project string `json:"project,omitempty"`
	FixingCommit
	Signature string `json:"signature,omitempty"` // The ID of the signature of the failure that was fixed.
	Released  bool   `json:"released,omitzero"`
}
