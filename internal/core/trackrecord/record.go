package trackrecord

import "sickbay/internal/core/result"

// A Record is the track record of a test that a quarantine entry picks, in one suite and project.
type Record struct {
	TrackRecord
	Suite string
	// Days is the length of the window that the record covers.
	Days int
	// variant is set if the record covers only that variant.
	variant string
}

// Failing returns a record of the test for each variant in which it failed. Passes in other variants must not hide those.
func (r Record) Failing() []Record {
	var records []Record
	for _, failing := range r.FailingIn {
		record := Record{
			TrackRecord: TrackRecord{Case: r.Case, Track: failing.Track},
			Suite:       r.Suite,
			Days:        r.Days,
			variant:     failing.Variant,
		}
		if failing.Earlier {
			record.Days += longestSilenceDays
		}
		records = append(records, record)
	}
	return records
}

// Result returns a result that only identifies the test. Its outcome means nothing.
func (r Record) Result() *result.Result {
	return r.Case.With(result.Passed)
}

// String names the test, with its project and variant where the record has them.
func (r Record) String() string {
	name := r.Case.Test().String()
	if r.Case.Project != "" {
		name += " in " + r.Case.Project
	}
	if r.variant != "" {
		name += " on " + r.variant
	}
	return name
}

// Executions counts the times that the test really ran.
func (r Record) Executions() int {
	return r.Passed + r.PassedApart + r.Failed + r.Flaky
}

// fewestToBeBroken is the fewest failures that can show a test to be broken. A flaky test often fails twice running.
const fewestToBeBroken = 3

// Broken reports whether the test fails every time: in the whole window, or as often in a row as it would have to pass.
func (r Record) Broken(policy Requirements) bool {
	failedLongInARow := r.FailedInARow >= max(policy.MinExecutions, fewestToBeBroken)
	failedThroughout := r.Failed == r.Executions() && r.Failed >= fewestToBeBroken
	return failedLongInARow || failedThroughout
}
