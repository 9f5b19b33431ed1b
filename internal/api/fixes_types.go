package api

import (
	"time"

	"sickbay/internal/core/model"
)

// A FixingCommit is the first commit that has a fix.
type FixingCommit struct {
	Commit    string    `json:"commit,omitempty" pattern:"^[0-9a-f]{7,64}$"`
	Committed time.Time `json:"committed,omitzero"`
}

// FixingCommitOf returns the API's form of a model.FixingCommit.
func FixingCommitOf(f model.FixingCommit) FixingCommit {
	return FixingCommit(f)
}

// Model returns the model.FixingCommit that f stands for.
func (f FixingCommit) Model() model.FixingCommit {
	return model.FixingCommit(f)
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

// FixOf returns the API's form of a model.Fix.
func FixOf(f model.Fix) Fix {
	return Fix{
		FixingCommit: FixingCommitOf(f.FixingCommit),
		Runs:         f.Runs,
		Here:         f.Here,
		InCI:         f.InCI,
		NeedsCI:      f.NeedsCI,
		Verified:     f.Verified,
		Released:     IfAny(f.Released, ChangeOf),
		Reopened:     IfAny(f.Reopened, ChangeOf),
	}
}

// Model returns the model.Fix that f stands for.
func (f Fix) Model() model.Fix {
	return model.Fix{
		FixingCommit: f.FixingCommit.Model(),
		Runs:         f.Runs,
		Here:         f.Here,
		InCI:         f.InCI,
		NeedsCI:      f.NeedsCI,
		Verified:     f.Verified,
		Released:     IfAny(f.Released, Change.Model),
		Reopened:     IfAny(f.Reopened, Change.Model),
	}
}

// A WatchedFix is a fix that a job's flake can refute. Only the job has git, to tell whether its commit has it.
type WatchedFix struct {
	Triage  string `json:"triage"`
	TestID  string `json:"testId"`
	Project string `json:"project,omitempty"`
	FixingCommit
	Signature string `json:"signature,omitempty" doc:"The ID of the signature of the failure that was fixed"`
	Released  bool   `json:"released,omitzero"`
}

// WatchedFixOf returns the API's form of a model.WatchedFix.
func WatchedFixOf(w model.WatchedFix) WatchedFix {
	return WatchedFix{
		Triage:       w.Triage,
		TestID:       w.TestID,
		Project:      w.Project,
		FixingCommit: FixingCommitOf(w.FixingCommit),
		Signature:    w.Signature,
		Released:     w.Released,
	}
}

// Model returns the model.WatchedFix that w stands for.
func (w WatchedFix) Model() model.WatchedFix {
	return model.WatchedFix{
		Triage:       w.Triage,
		TestID:       w.TestID,
		Project:      w.Project,
		FixingCommit: w.FixingCommit.Model(),
		Signature:    w.Signature,
		Released:     w.Released,
	}
}
