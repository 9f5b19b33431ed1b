package api

import (
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A NewTriage is a note, and the code that it is of.
type NewTriage struct {
	triage.Note
	Commit     string `json:"commit,omitempty" doc:"The commit that was triaged; left out if the working tree differed from it"`
	Issue      string `json:"issue,omitempty" doc:"The issue of the test's quarantine"`
	BaseCommit string `json:"baseCommit,omitempty" doc:"The commit that was checked out, if the working tree differed from it"`
	CodeDigest string `json:"codeDigest,omitempty" doc:"A digest of the code that was triaged, without documents and comments"`

	HuntedIn   *result.Origin `json:"huntedIn,omitzero" doc:"The run of the hunt that found the test, if one did"`
	IsEvidence bool           `json:"isEvidence,omitzero" doc:"The history sets it if that was a trusted run on the trunk"`
}

// NewTriageOf returns the API's form of a model.NewTriage.
func NewTriageOf(n model.NewTriage) NewTriage {
	return NewTriage(n)
}

// Model returns the model.NewTriage that n stands for.
func (n NewTriage) Model() model.NewTriage {
	return model.NewTriage(n)
}

// A Triage is a stored note, and what followed from it.
type Triage struct {
	ID     string `json:"id,omitempty"`
	Suite  string `json:"suiteId,omitempty"`
	TestID string `json:"testId"`
	NewTriage
	Made      Change      `json:"made,omitzero"`
	Corrected *Correction `json:"corrected,omitzero"`
	Fixes     []Fix       `json:"fixes,omitempty" doc:"The fixes that followed, oldest first"`
}

// TriageOf returns the API's form of a model.Triage.
func TriageOf(t model.Triage) Triage {
	return Triage{
		ID:        t.ID,
		Suite:     t.Suite,
		TestID:    t.TestID,
		NewTriage: NewTriageOf(t.NewTriage),
		Made:      ChangeOf(t.Made),
		Corrected: IfAny(t.Corrected, CorrectionOf),
		Fixes:     Each(t.Fixes, FixOf),
	}
}

// Model returns the model.Triage that t stands for.
func (t Triage) Model() model.Triage {
	return model.Triage{
		ID:        t.ID,
		Suite:     t.Suite,
		TestID:    t.TestID,
		NewTriage: t.NewTriage.Model(),
		Made:      t.Made.Model(),
		Corrected: IfAny(t.Corrected, Correction.Model),
		Fixes:     Each(t.Fixes, Fix.Model),
	}
}

// A Correction says that a note's classification is a person's.
type Correction struct {
	Change
	Was triage.Class `json:"was"`
}

// CorrectionOf returns the API's form of a model.Correction.
func CorrectionOf(c model.Correction) Correction {
	return Correction{
		Change: ChangeOf(c.Change),
		Was:    c.Was,
	}
}

// Model returns the model.Correction that c stands for.
func (c Correction) Model() model.Correction {
	return model.Correction{
		Change: c.Change.Model(),
		Was:    c.Was,
	}
}
