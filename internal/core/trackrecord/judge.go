package trackrecord

import (
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// An Advice is what is proposed for an entry.
type Advice string

// A Defect is kept too, but wants a fix and not patience.
const (
	Remove Advice = "remove"
	Keep   Advice = "keep"
	Defect Advice = "defect"
)

// A Record is one that an entry picks, in one suite and project, with its record over a window of so many days.
type Record struct {
	TrackRecord
	Suite string
	Days  int
	// variant is set if the record is of that one alone.
	variant string
}

// Failing returns its records in the variants in which it failed, which the passes of others must not hide.
func (t Record) Failing() (each []Record) {
	for _, v := range t.FailingIn {
		in := Record{TrackRecord{Case: t.Case, Track: v.Track}, t.Suite, t.Days, v.Variant}
		if v.Earlier {
			in.Days += int(LongestSilence / (24 * time.Hour))
		}
		each = append(each, in)
	}
	return each
}

// Result returns a result of the test, of no particular outcome.
func (t Record) Result() *result.Result { return t.Case.With(result.Passed) }

func (t Record) String() string {
	name := t.Case.Test().String()
	if t.Case.Project != "" {
		name += " in " + t.Case.Project
	}
	if t.variant != "" {
		name += " on " + t.variant
	}
	return name
}

// Executions counts the times that it really ran.
func (t Record) Executions() int { return t.Passed + t.PassedApart + t.Failed + t.Flaky }

// Broken reports whether it fails every time: in all of the window, or for as long as it would have to pass.
func (t Record) Broken(p Policy) bool {
	const least = 3 // a flaky test fails twice running often enough
	return t.FailedInARow >= max(p.MinExecutions, least) || t.Failed == t.Executions() && t.Failed >= least
}

func Judge(tests []Record, p Policy) (_ Advice, why string) {
	if len(tests) == 0 {
		return Keep, fmt.Sprintf("no trusted run of the default branch had a test of it in %s", days(p.Days))
	}
	records := slices.Clone(tests)
	for _, t := range tests {
		records = append(records, t.Failing()...)
	}
	// The first that holds of any test decides, so the worst news comes first.
	for _, check := range []struct {
		action Advice
		holds  func(Record) bool
		says   func(Record) string
	}{
		{Defect, func(t Record) bool { return t.Broken(p) }, func(t Record) string {
			return fmt.Sprintf("failed each of its last %d executions: a defect, not a flake", t.FailedInARow)
		}},
		{Keep, func(t Record) bool { return t.Failed+t.Flaky > 0 }, func(t Record) string {
			return fmt.Sprintf("failed in %d of %d executions, last on %s", t.Failed+t.Flaky, t.Executions(), t.LastFailed.Format(time.DateOnly))
		}},
		{Keep, func(t Record) bool { return t.Passed == 0 }, func(t Record) string {
			return fmt.Sprintf("was skipped, cached or apart from its suite for %s; run it with --lane all --include-skipped", days(t.Days))
		}},
		{Keep, func(t Record) bool { return !t.Throughout }, func(t Record) string {
			return fmt.Sprintf("has an unbroken record only since %s, and needs %s", t.WatchedSince.Format(time.DateOnly), days(t.Days))
		}},
		{Keep, func(t Record) bool { return t.Passed < p.MinExecutions }, func(t Record) string {
			return fmt.Sprintf("has %d of the %d passes that it needs in %s", t.Passed, p.MinExecutions, days(t.Days))
		}},
	} {
		if i := slices.IndexFunc(records, check.holds); i >= 0 {
			return check.action, records[i].String() + " " + check.says(records[i])
		}
	}
	least := slices.MinFunc(tests, func(a, b Record) int { return a.Passed - b.Passed })
	if len(tests) == 1 {
		return Remove, fmt.Sprintf("%s passed throughout %s (executions: %d)", least, days(least.Days), least.Passed)
	}
	return Remove, fmt.Sprintf("all %d tests passed throughout %s (executions: at least %d each)", len(tests), days(least.Days), least.Passed)
}

func days(n int) string {
	if n == 1 {
		return "1 day"
	}
	return fmt.Sprint(n, " days")
}
