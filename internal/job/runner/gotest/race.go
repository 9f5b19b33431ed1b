package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/gojson"
	"sickbay/internal/report/scan"
)

// canDetectRaces reports whether the race detector can be built here. The go command refuses
// -race on a platform that has none, without a C compiler, and beside -msan or -asan.
func (s *session) canDetectRaces(ctx context.Context) (bool, error) {
	words := append(s.args.typed(listFlags...), "-race", "runtime/race")
	return remember(ctx, s, append([]string{"race"}, words...), func(string) (bool, error) {
		_, err := s.runGo(ctx, "list", words...)
		return err == nil, nil
	})
}

// The lines of the race detector's reports, and the one by which the testing package fails a test for them.
const (
	raceReportStart = "WARNING: DATA RACE\n"
	raceReportEnd   = "==================\n"
	raceFailure     = "race detected during execution of test"
)

// mostRaceReports is how many reports of one run are kept.
const mostRaceReports = 10

// raceReports collects the race detector's reports from a run's events. A report is booked to whichever test printed
// last, which need not be the one that fails for it, and it may be in the part of a long output that is dropped.
type raceReports struct {
	whole []string
	// current is the report that has begun and not yet ended, or nil.
	current *scan.Text
}

// add takes in an event.
func (r *raceReports) add(_ []byte, event gojson.Line) {
	switch {
	case event.Output == raceReportStart && len(r.whole) < mostRaceReports:
		r.current = &scan.Text{}
		r.current.Add(event.Output)
	case r.current == nil:
	case event.Output == raceReportEnd:
		r.whole = append(r.whole, strings.TrimSpace(r.current.String()))
		r.current = nil
	default:
		r.current.Add(event.Output)
	}
}

// complete adds the reports to each failure that was for a race and has no whole one.
func (r *raceReports) complete(units []*result.Unit) {
	if len(r.whole) == 0 {
		return
	}
	for _, unit := range units {
		for _, test := range unit.Results {
			for _, attempt := range test.Attempts {
				r.completeFailures(attempt.Failures)
			}
		}
	}
}

func (r *raceReports) completeFailures(failures []result.Failure) {
	for i, failure := range failures {
		hasReport := slices.ContainsFunc(r.whole, func(report string) bool { return strings.Contains(failure.Detail, report) })
		if strings.Contains(failure.Detail, raceFailure) && !hasReport {
			failures[i].Detail += "\n" + strings.Join(r.whole, "\n\n")
		}
	}
}
