package wire

import (
	"time"

	"sickbay/internal/rule"
)

// GetTrackRecords is the evidence on which entries leave a manifest.
var GetTrackRecords = op[TrackRecordsIn, TrackRecords]("get-track-records", "POST /suites/{suite}/track-records",
	"Say how some tests have fared in trusted runs of the default branch")

// LongestSilence is how long a test may go unseen, and still be said to have been watched. A weekly run can be late.
const LongestSilence = 8 * 24 * time.Hour

// TrackRecordsIn is the input of GetTrackRecords.
type TrackRecordsIn struct {
	InSuite
	Body TrackQuery
}

// A TrackQuery picks tests, and a window that ends now.
type TrackQuery struct {
	Days      int             `json:"days" minimum:"1" maximum:"200000"`
	Selectors []rule.Selector `json:"selectors" maxItems:"1000"`
}

// TrackRecords answer a TrackQuery.
type TrackRecords struct {
	Picked [][]TrackRecord `json:"picked" doc:"For each selector, the tests that it picked in the window, skipped ones too"`
}

// A TrackRecord is how a test has fared in one project. Skipped and cached results count as nothing.
type TrackRecord struct {
	Case        Case `json:"case" doc:"As it was last seen"`
	Passed      int  `json:"passed" doc:"With its suite"`
	PassedApart int  `json:"passedApart"`
	Failed      int  `json:"failed"`
	Flaky       int  `json:"flaky"`
	// The latest results.
	PassedInARow int       `json:"passedInARow" doc:"With its suite, since it last failed an attempt"`
	FailedInARow int       `json:"failedInARow"`
	LastFailed   time.Time `json:"lastFailed,omitzero"`
	FailedAt     string    `json:"failedAt,omitempty" doc:"The address of that run in CI"`
	// WatchedSince is how far back from now its results reach with no long silence. Passes apart do not count.
	WatchedSince time.Time `json:"watchedSince"`
	Throughout   bool      `json:"throughout" doc:"They reach back over the whole window"`
}
