// Package trackrecord says how a test has fared on the trunk, and whether that is good enough for its quarantine to end.
package trackrecord

import (
	"time"

	"sickbay/internal/core/result"
)

// longestSilenceDays is a day more than a week, since a weekly run can be late.
const longestSilenceDays = 8

// LongestSilence is how long a test may go unseen, and still be said to have been watched.
const LongestSilence = longestSilenceDays * 24 * time.Hour

// A TrackRecord is how a test has fared in one project, in all variants together.
type TrackRecord struct {
	Case   result.Case `json:"case" doc:"The test as it was last seen"`
	Commit string      `json:"commit,omitempty" doc:"The commit at which the test was last seen"`
	Track
	FailingIn []VariantTrack `json:"failingIn,omitempty" doc:"The variants in which the test failed an attempt"`
	// WatchedSince is how far back from now the test's results reach with no long silence.
	// Passes apart from its suite do not count.
	WatchedSince time.Time `json:"watchedSince"`
	Throughout   bool      `json:"throughout" doc:"The test's results reach back over the whole window, with no long silence"`
}

// A VariantTrack is how a test has fared in one variant.
type VariantTrack struct {
	Variant string `json:"variant"`
	Earlier bool   `json:"earlier" doc:"The test did not run in this variant within the window, so these results are of the 8 days before"`
	Track
}

// A Track adds up a test's results. Skipped and cached results count as nothing.
type Track struct {
	Passed      int `json:"passed" doc:"How often the test passed with its suite"`
	PassedApart int `json:"passedApart" doc:"How often the test passed without its suite"`
	Failed      int `json:"failed"`
	Flaky       int `json:"flaky"`

	// The rest describe the latest results.
	PassedInARow int       `json:"passedInARow" doc:"How often the test has passed with its suite since it last failed an attempt"`
	FailedInARow int       `json:"failedInARow"`
	LastFailed   time.Time `json:"lastFailed,omitzero"`
	FailedAt     string    `json:"failedAt,omitempty" doc:"The address in CI of the run in which the test last failed"`
}
