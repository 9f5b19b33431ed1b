package model

import (
	"slices"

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
func NewStoredVerdict(build gate.BuildVerdict) *StoredVerdict {
	stored := &StoredVerdict{Decision: build.Decision, Counts: build.Counts}
	for _, run := range build.Runs {
		storedRun := StoredRunVerdict{Variant: run.Variant(), Decision: run.Decision, Counts: run.Counts, Gaps: run.Gaps}
		for _, part := range run.Replaced {
			storedRun.Replaced = append(storedRun.Replaced, part.ID)
		}
		stored.Runs = append(stored.Runs, storedRun)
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

// HoldFor reports whether a build still has just the parts that the gate judged. Any later part voids the facts.
func (f GateFacts) HoldFor(parts []*gate.RecordedPart) bool {
	now := NewGateFacts(parts, f.Local)
	return sameIDs(f.Finished, now.Finished) && sameIDs(f.Unfinished, now.Unfinished)
}

func sameIDs(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
