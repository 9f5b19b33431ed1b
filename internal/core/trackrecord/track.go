// Package trackrecord says how a test has fared on the trunk, and whether that is good enough for its quarantine to end.
package trackrecord

import (
	"time"

	"sickbay/internal/core/result"
)

// LongestSilence is how long a test may go unseen, and still be said to have been watched. A weekly run can be late.
const LongestSilence = 8 * 24 * time.Hour

// A TrackRecord is how a test has fared in one project, in all variants together.
type TrackRecord struct {
	Case   result.Case `json:"case" doc:"As it was last seen"`
	Commit string      `json:"commit,omitempty" doc:"At which it was last seen"`
	Track
	FailingIn []VariantTrack `json:"failingIn,omitempty" doc:"The variants in which it failed an attempt"`
	// WatchedSince is how far back from now its results reach with no long silence. Passes apart do not count.
	WatchedSince time.Time `json:"watchedSince"`
	Throughout   bool      `json:"throughout" doc:"They reach back over the whole window"`
}

// A VariantTrack is a test's in one variant.
type VariantTrack struct {
	Variant string `json:"variant"`
	Earlier bool   `json:"earlier" doc:"It did not run there in the window, so these results are of the 8 days before"`
	Track
}

// A Track adds up results. Skipped and cached ones count as nothing.
type Track struct {
	Passed      int `json:"passed" doc:"With its suite"`
	PassedApart int `json:"passedApart"`
	Failed      int `json:"failed"`
	Flaky       int `json:"flaky"`
	// The latest results.
	PassedInARow int       `json:"passedInARow" doc:"With its suite, since it last failed an attempt"`
	FailedInARow int       `json:"failedInARow"`
	LastFailed   time.Time `json:"lastFailed,omitzero"`
	FailedAt     string    `json:"failedAt,omitempty" doc:"The address of that run in CI"`
}
