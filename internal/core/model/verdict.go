package model

import (
	"slices"
	"time"

	"sickbay/internal/core/gate"
)

// A StoredVerdict is as much of the verdict on a build as lists need.
type StoredVerdict struct {
	Decision gate.Decision      `json:"decision"`
	Counts   gate.Counts        `json:"counts"`
	Runs     []StoredRunVerdict `json:"runs"`
}

// A StoredRunVerdict is the same for one of the build's runs.
type StoredRunVerdict struct {
	Variant  string        `json:"variant"`
	Decision gate.Decision `json:"decision"`
	Counts   gate.Counts   `json:"counts"`
	Gaps     []string      `json:"gaps,omitempty"`
	// Replaced holds the IDs of the parts that a re-run has replaced.
	Replaced []string `json:"replaced,omitempty"`
}

// NewStoredVerdict returns what is kept of the verdict on one suite's build.
// It blocks if any run does, even one that the last gate was told to leave out, since another gate may have judged that.
func NewStoredVerdict(build gate.BuildVerdict) *StoredVerdict {
	stored := &StoredVerdict{Decision: build.Decision, Counts: build.Counts}
	for _, run := range build.Runs {
		storedRun := StoredRunVerdict{Variant: run.Variant(), Decision: run.Decision, Counts: run.Counts, Gaps: run.Gaps}
		for _, part := range run.Replaced {
			storedRun.Replaced = append(storedRun.Replaced, part.ID)
		}
		stored.Runs = append(stored.Runs, storedRun)

		if run.Decision != gate.Pass {
			stored.Decision = gate.Block
		}
	}
	return stored
}

// SavedByQuarantine reports whether the build passed only because a failure was excused.
func (v *StoredVerdict) SavedByQuarantine() bool {
	return v.Decision == gate.Pass && v.Counts.Quarantined > 0
}

// GateFacts are what only the job that gated a build knew, with the parts that the build had then.
type GateFacts struct {
	// Finished and Unfinished hold the IDs of those parts.
	Finished   []string        `json:"finished,omitempty"`
	Unfinished []string        `json:"unfinished,omitempty"`
	Local      gate.LocalFacts `json:"local"`
	// Received is when the history was told. The gate had just compared the build with all that the history had.
	Received time.Time `json:"received,omitzero"`
}

// NewGateFacts returns the facts of a gate that judged some parts.
func NewGateFacts(parts []*gate.RecordedPart, local gate.LocalFacts) GateFacts {
	facts := GateFacts{Local: local}
	for _, part := range parts {
		if part.Unfinished {
			facts.Unfinished = append(facts.Unfinished, part.ID)
		} else {
			facts.Finished = append(facts.Finished, part.ID)
		}
	}
	return facts
}

// FactsFor returns what a history knows of a build before it compares that with earlier ones.
// The comparison is with the results that it had when the build was gated, or else when it got the build's last part.
func (f GateFacts) FactsFor(parts []*gate.RecordedPart) gate.Facts {
	if f.HoldFor(parts) {
		return gate.Facts{Local: f.Local, ReceivedBy: f.Received}
	}

	facts := gate.Facts{Ungated: true}
	for _, part := range parts {
		if part.Received.After(facts.ReceivedBy) {
			facts.ReceivedBy = part.Received
		}
	}
	return facts
}

// HoldFor reports whether a build still has just the parts that the gate judged, since a later part voids the facts.
// In a trusted build only the trusted parts count, or else anyone who can upload could undo a trusted gate's word.
func (f GateFacts) HoldFor(parts []*gate.RecordedPart) bool {
	isTrustedBuild := slices.ContainsFunc(parts, func(part *gate.RecordedPart) bool { return part.Trusted })
	ignored := map[string]bool{}
	for _, part := range parts {
		ignored[part.ID] = isTrustedBuild && !part.Trusted
	}

	now := NewGateFacts(parts, f.Local)
	return sameIDs(f.Finished, now.Finished, ignored) && sameIDs(f.Unfinished, now.Unfinished, ignored)
}

func sameIDs(a, b []string, ignored map[string]bool) bool {
	counted := func(ids []string) []string {
		return slices.DeleteFunc(slices.Sorted(slices.Values(ids)), func(id string) bool { return ignored[id] })
	}
	return slices.Equal(counted(a), counted(b))
}
