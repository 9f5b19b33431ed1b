package model

import (
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A NewTriage is a note, and the code that it is of.
type NewTriage struct {
	triage.Note
	Commit string `json:"commit,omitempty"` // It is empty if the working tree differed from the commit.
	Issue  string `json:"issue,omitempty"`  // The issue of the test's quarantine.
	// BaseCommit is the commit that was checked out, if the working tree differed from it.
	BaseCommit string `json:"baseCommit,omitempty"`
	// CodeDigest sums up the code that was triaged, without its documents and comments.
	CodeDigest string `json:"codeDigest,omitempty"`

	// HuntedIn is set in the note of a hunt's find. The history sets IsEvidence if that was a trusted run on the trunk.
	HuntedIn   *result.Origin `json:"huntedIn,omitzero"`
	IsEvidence bool           `json:"isEvidence,omitzero"`
}

// A Triage is a stored note, and what followed from it.
type Triage struct {
	ID     string `json:"id,omitempty"`
	Suite  string `json:"suiteId,omitempty"`
	TestID string `json:"testId"`
	NewTriage
	Made      Change      `json:"made,omitzero"`
	Corrected *Correction `json:"corrected,omitzero"`
	Fixes     []Fix       `json:"fixes,omitempty"` // Oldest first.
}

// A Correction says that a note's classification is a person's.
type Correction struct {
	Change
	Was triage.Class `json:"was"`
}

// HasNote reports whether a triage was run. It is false for a record that only holds
// the fixes of a test that was never triaged.
func (t Triage) HasNote() bool { return t.Runs > 0 || t.Stopped != "" }

// A TrunkFind is what health reads of a hunt's find that counts as evidence.
type TrunkFind struct {
	TestID    string           `json:"-"` // It changes with a rename, and so is stored apart.
	Test      triage.Ref       `json:"test"`
	At        time.Time        `json:"at"`
	Run       string           `json:"run"`
	Branch    string           `json:"branch,omitempty"`
	Commit    string           `json:"commit,omitempty"`
	Signature result.Signature `json:"signature"`
}

// TrunkFind returns the note as evidence that its test is flaky, or nil if it does not count as that.
func (t Triage) TrunkFind() *TrunkFind {
	if !t.IsEvidence || t.HuntedIn == nil {
		return nil
	}
	return &TrunkFind{
		TestID:    t.TestID,
		Test:      t.Test,
		At:        t.Made.At,
		Run:       t.HuntedIn.Run,
		Branch:    t.HuntedIn.Branch,
		Commit:    t.HuntedIn.Commit,
		Signature: result.Sign(t.Failure.Message),
	}
}

// Fix returns the latest fix, or nil.
func (t Triage) Fix() *Fix {
	if len(t.Fixes) == 0 {
		return nil
	}
	return &t.Fixes[len(t.Fixes)-1]
}

// A Stage is how far a test has come, from a flake to its release.
type Stage string

// The stages. The last four are those of a fix.
const (
	StageUntriaged  Stage = "untriaged"
	StageUnresolved Stage = "unresolved"
	StageClassified Stage = "classified"
	StagePending    Stage = "pending"
	StageVerified   Stage = "verified"
	StageReleased   Stage = "released"
	StageReopened   Stage = "reopened"
)

// StageOf returns a test's stage, given its notes, newest first.
func StageOf(notes ...Triage) Stage {
	if len(notes) == 0 {
		return StageUntriaged
	}
	fix := notes[0].Fix()
	switch {
	case fix == nil && notes[0].Classification == triage.Unresolved:
		return StageUnresolved
	case fix == nil:
		return StageClassified
	case fix.Reopened != nil:
		return StageReopened
	case fix.Released != nil:
		return StageReleased
	case fix.Stands():
		return StageVerified
	}
	return StagePending
}
