package api

import (
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/triage"
)

// Operations on triage notes and fixes.
var (
	GetSightings = op[SightingsIn, triage.Sightings]("get-sightings", "GET /suites/{suite}/tests/{test}/sightings", "Get the fingerprints of a test's latest runs, and how to replay its latest failure")
	AddTriage    = op[AddTriageIn, Triage]("add-triage", "POST /suites/{suite}/triages", "Store a triage's note")
	ListTriages  = op[ListTriagesIn, Page[Triage]]("list-triages", "GET /suites/{suite}/triages", "List notes, newest first")
	Reclassify   = op[ReclassifyIn, Triage]("reclassify", "PUT /suites/{suite}/tests/{test}/classification", "Correct the classification of a test's latest note")
	ClaimFix     = op[ClaimFixIn, Triage]("claim-fix", "POST /suites/{suite}/verifications", "Record whether a fix held")
	ReleaseTest  = op[ReleaseIn, Released]("release-test", "POST /suites/{suite}/tests/{test}/release", "End the stored rules of a test whose fix is verified")
	GetScorecard = op[ScorecardIn, []Scorecard]("get-scorecard", "GET /suites/{suite}/scorecard", "Score the suite's triages, as a whole and by owner")
)

// SightingsIn is the input of GetSightings.
type SightingsIn struct {
	InTest
	Project string `query:"project"`
}

// A NewTriage is a note, and the code that it is of.
type NewTriage struct {
	triage.Note
	Commit string `json:"commit,omitempty" doc:"Left out if the tree differed from it"`
	Issue  string `json:"issue,omitempty" doc:"Of the test's quarantine"`
}

// AddTriageIn is the input of AddTriage.
type AddTriageIn struct {
	InSuite
	Body NewTriage
}

// A Triage is a stored note, and what followed from it.
type Triage struct {
	ID     string `json:"id,omitempty"`
	Suite  string `json:"suiteId,omitempty"`
	TestID string `json:"testId"`
	NewTriage
	Made      Change      `json:"made,omitzero"`
	Corrected *Correction `json:"corrected,omitzero"`
	Fixes     []Fix       `json:"fixes,omitempty" doc:"Oldest first"`
}

// A Correction says that a note's classification is a person's.
type Correction struct {
	Change
	Was triage.Class `json:"was"`
}

// HasNote is false for one that only holds the fixes of a test that was never triaged.
func (t Triage) HasNote() bool { return t.Runs > 0 || t.Stopped != "" }

// HasBaseline reports whether the triage made its test fail.
func (t Triage) HasBaseline() bool {
	return slices.ContainsFunc(t.Findings, func(f triage.Finding) bool { return f.Baseline.Failed > 0 })
}

// Fix returns the latest, or nil.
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

// StageOf returns a test's, by its notes, newest first.
func StageOf(notes ...Triage) Stage {
	if len(notes) == 0 {
		return StageUntriaged
	}
	switch fix := notes[0].Fix(); {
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

// A FixingCommit is the first that has a fix.
type FixingCommit struct {
	Commit    string    `json:"commit,omitempty" pattern:"^[0-9a-f]{7,64}$"`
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

// WatchedUntil returns the end of the time in which a flake reopens the fix's test, or the zero time.
func (f *Fix) WatchedUntil() time.Time {
	if !f.Stands() || f.Commit == "" {
		return time.Time{}
	}
	return f.Verified.AddDate(0, 0, 90)
}

// Pending says what a fix that has held still needs.
func (f *Fix) Pending(runs int) string {
	switch {
	case !f.Here:
		return "it has held in CI; run the same command on your own machine too"
	case f.Verified.IsZero():
		return fmt.Sprintf("it must hold in CI too; run the same command there, or here again once the test has passed %d trusted CI runs that have the fix", runs)
	}
	return ""
}

// A Claim is the outcome of one verification.
type Claim struct {
	Test  triage.Ref   `json:"test"`
	Owner triage.Route `json:"owner"`
	FixingCommit
	Runs    int  `json:"runs" minimum:"0"`
	Held    bool `json:"held"`
	Here    bool `json:"local"`
	InCI    bool `json:"inCI"`
	NeedsCI bool `json:"needsCI"`
	// Continues means that the code has the test's latest fix.
	Continues bool `json:"continues"`
}

// ClaimFixIn is the input of ClaimFix.
type ClaimFixIn struct {
	InSuite
	Body Claim
}

// A WatchedFix is one that a job's flake can refute. Only the job has git, to tell whether its commit has it.
type WatchedFix struct {
	Triage  string `json:"triage"`
	TestID  string `json:"testId"`
	Project string `json:"project,omitempty"`
	FixingCommit
	Signature string `json:"signature,omitempty" doc:"The ID of that of the failure that was fixed"`
	Released  bool   `json:"released,omitzero"`
}

// ListTriagesIn is the input of ListTriages.
type ListTriagesIn struct {
	InSuite
	Test string `query:"test" doc:"An ID"`
	Paging
}

// ReclassifyIn is the input of Reclassify.
type ReclassifyIn struct {
	InTest
	Body NewClass
}

// A NewClass is a person's.
type NewClass struct {
	Classification triage.Class `json:"classification" enum:"state-leakage,order-dependence,product-race,internal-race,environment,broken,unresolved"`
	Why
}

// ReleaseIn is the input of ReleaseTest.
type ReleaseIn struct {
	InTest
	Body Grace
}

// GraceDays is the usual length of a Grace.
const GraceDays = 7

// A Grace is how long branches that lack a fix stay excused.
type Grace struct {
	Days int `json:"graceDays" minimum:"0" maximum:"30"`
}

// Released is what releasing a test did.
type Released struct {
	Ended         []Rule `json:"ended"`
	Grace         *Rule  `json:"grace,omitzero"`
	StillMatching []Rule `json:"stillMatching"`
}

// ScorecardIn is the input of GetScorecard.
type ScorecardIn struct {
	InSuite
	Since time.Time `query:"since" doc:"90 days ago, by default"`
}

// A Share is some of a whole.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

// All reports whether the share is the whole.
func (s Share) All() bool { return s.Count == s.Of }

// A Scorecard says how well a suite, or one of its owners, deals with flaky tests.
type Scorecard struct {
	Owner         string  `json:"owner,omitempty" doc:"Left out for the whole suite"`
	Triages       int     `json:"triages"`
	MedianSeconds float64 `json:"medianSeconds"`
	Classified    Share   `json:"classified" doc:"Of the tests that were triaged"`
	Verified      Share   `json:"verified" doc:"Of the fixes"`
	Reopened      Share   `json:"reopened" doc:"Of the verified fixes"`
}

// Quick reports whether the median time is on target.
func (c Scorecard) Quick() bool { return c.MedianSeconds < 20*60 }

// Lasting reports whether the share of reopened fixes is on target.
func (c Scorecard) Lasting() bool { return c.Reopened.Of == 0 || 10*c.Reopened.Count < c.Reopened.Of }
