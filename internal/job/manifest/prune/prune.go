// Package prune decides which entries can leave the manifest, and what their owners should hear. It does no I/O.
package prune

import (
	"time"

	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
)

// A Proposal is the proposal for one entry.
type Proposal struct {
	Entry    manifest.Entry
	Tests    []trackrecord.Record
	Action   trackrecord.Advice
	Why      string
	Expiring bool
}

// Propose proposes what to do with an entry, given all the tests that it picks.
func Propose(e manifest.Entry, tests []trackrecord.Record, p trackrecord.Policy, now time.Time) Proposal {
	f := Proposal{Entry: e, Tests: tests, Expiring: e.Expiring(now)}
	f.Action, f.Why = trackrecord.Judge(tests, p)
	return f
}

// Removed returns the entries that are to go.
func Removed(findings []Proposal) (entries []manifest.Entry) {
	for _, f := range findings {
		if f.Action == trackrecord.Remove {
			entries = append(entries, f.Entry)
		}
	}
	return entries
}
