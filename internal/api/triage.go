package api

import (
	"time"

	"sickbay/internal/core/triage"
)

// Operations on triage notes and fixes.
var (
	GetSightings = op[SightingsIn, triage.Sightings]("get-sightings", "GET /suites/{suite}/tests/{test}/sightings",
		"Get the fingerprints of a test's latest runs, and how to replay its latest failure")
	AddTriage   = op[AddTriageIn, Triage]("add-triage", "POST /suites/{suite}/triages", "Store a triage's note")
	ListTriages = op[ListTriagesIn, Page[Triage]]("list-triages", "GET /suites/{suite}/triages", "List notes, newest first")
	Reclassify  = op[ReclassifyIn, Triage]("reclassify", "PUT /suites/{suite}/tests/{test}/classification",
		"Correct the classification of a test's latest note")
	ClaimFix    = op[ClaimFixIn, Triage]("claim-fix", "POST /suites/{suite}/verifications", "Record whether a fix held")
	ReleaseTest = op[ReleaseIn, Released]("release-test", "POST /suites/{suite}/tests/{test}/release",
		"End the stored rules of a test whose fix is verified")
	GetScorecard = op[ScorecardIn, []Scorecard]("get-scorecard", "GET /suites/{suite}/scorecard",
		"Score the suite's triages, as a whole and by owner")
)

// SightingsIn is the input of GetSightings.
type SightingsIn struct {
	InTest
	Project string `query:"project"`
}

// AddTriageIn is the input of AddTriage.
type AddTriageIn struct {
	InSuite
	Body NewTriage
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

// ListTriagesIn is the input of ListTriages.
type ListTriagesIn struct {
	InSuite
	Test string `query:"test" doc:"The ID of a test. Without it, the notes of all tests are listed"`
	Paging
}

// ReclassifyIn is the input of Reclassify.
type ReclassifyIn struct {
	InTest
	Body NewClass
}

// A NewClass is the classification that a person gives a note.
type NewClass struct {
	Classification triage.Class `json:"classification" enum:"state-leakage,order-dependence,randomness,product-race,internal-race,environment,broken,unresolved"`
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
	Since time.Time `query:"since" doc:"The start of the window; 90 days ago, by default"`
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
	Owner         string  `json:"owner,omitempty" doc:"The owner that is scored; left out for the whole suite"`
	Triages       int     `json:"triages"`
	MedianSeconds float64 `json:"medianSeconds"`
	Classified    Share   `json:"classified" doc:"The tests that have a cause or a quarantine with an end, of those that were triaged"`
	Verified      Share   `json:"verified" doc:"The verified fixes, of all fixes"`
	Reopened      Share   `json:"reopened" doc:"The reopened fixes, of those that were verified"`
}

// targetTriageTime is what the median triage should take less than.
const targetTriageTime = 20 * time.Minute

// Quick reports whether the median time of a triage is on target.
func (c Scorecard) Quick() bool { return c.MedianSeconds < targetTriageTime.Seconds() }

// Lasting reports whether the share of reopened fixes is on target, which is under one in ten.
func (c Scorecard) Lasting() bool { return c.Reopened.Of == 0 || 10*c.Reopened.Count < c.Reopened.Of }
