package gotest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/gojson"
	"sickbay/internal/report/scan"
)

// canDetectRaces reports whether the race detector can be built here. The go command refuses
// -race on a platform that has none, without a C compiler, and beside -msan or -asan.
func (s *session) canDetectRaces(ctx context.Context) (bool, error) {
	if s.task.Lasting == "" {
		return false, nil // Only a series of trials has a use for it, and no other run is to wait for the answer.
	}
	words := append(s.args.typed(listFlags...), "-race", "runtime/race")
	return remember(ctx, s, append([]string{"race"}, words...), func(string) (bool, error) {
		_, err := s.runGo(ctx, "list", words...)
		return err == nil, nil
	})
}

// watchBesideDetector makes a trial that both watches and detects races. No one binary can do that: the
// probe reads variables without their locks, which the detector would hold against the tests.
//
// So the outcomes come from a process with the detector, and the changes from a second one without. Undoing needs both
// from one process, and that has no detector, so it is done only for a subject that has never failed for a race.
func (s *session) watchBesideDetector(ctx context.Context, t runner.Trial, importPath string) (packageTrial, error) {
	undoes := len(t.Undo) > 0
	if undoes && !t.Race && !s.subjectHasRaced(t.Subject) {
		return s.tryInOneProcess(ctx, t, importPath)
	}

	unwatched := t
	unwatched.Watch = false
	tried, err := s.tryInOneProcess(ctx, unwatched, importPath)
	canWatch := slices.Contains(tried.Levers, triage.UndoChanges)
	if undoes {
		tried.Levers = slices.DeleteFunc(tried.Levers, func(lever triage.Lever) bool { return lever == triage.UndoChanges })
	}
	if err != nil || !canWatch || undoes || ctx.Err() != nil {
		return tried, err
	}

	watched, err := s.tryInOneProcess(ctx, t, importPath)
	tried.Changes = watched.Changes
	if ctx.Err() != nil {
		return tried, nil //nolint:nilerr // The outcomes stand, though time ran out for the changes.
	}
	return tried, err
}

// raceMark returns the path of the file that says that a test has failed for a race, in this series of trials.
func (s *session) raceMark(subject *result.Result) string {
	return filepath.Join(s.task.Lasting, "raced-"+subject.ID())
}

func (s *session) subjectHasRaced(subject *result.Result) bool {
	if subject == nil {
		return false
	}
	_, err := os.Stat(s.raceMark(subject))
	return err == nil
}

// noteRaceOf leaves the mark for a trial's subject, if it failed for a race.
func (s *session) noteRaceOf(subject *result.Result, units []*result.Unit) error {
	if subject == nil || s.task.Lasting == "" {
		return nil
	}
	isForRace := func(failure result.Failure) bool { return strings.Contains(failure.Detail, raceFailure) }
	for _, unit := range units {
		for _, r := range unit.Results {
			if r.Within(subject.Test) && slices.ContainsFunc(r.Failures(), isForRace) {
				return os.WriteFile(s.raceMark(subject), nil, 0o600)
			}
		}
	}
	return nil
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
