package api

import (
	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
)

// GetTrackRecords is the evidence on which entries leave a manifest.
var GetTrackRecords = repeatable(op[TrackRecordsIn, TrackRecords]("get-track-records", "POST /suites/{suite}/track-records",
	"Say how some tests have fared in trusted runs of the default branch"))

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
	Picked [][]trackrecord.TrackRecord `json:"picked" doc:"For each selector, the tests that it picked in the window, skipped ones too, and those that last ran, and failed, just before it"`
}
