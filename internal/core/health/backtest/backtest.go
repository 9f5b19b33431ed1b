// Package backtest replays a history through monitors, with no look ahead, and scores them with hindsight.
// It does no I/O.
package backtest

import (
	"time"

	"sickbay/internal/core/health"
)

// Lag is how long after its start a run's results are taken to be known.
const Lag = 2 * time.Hour

const (
	day      = 24 * time.Hour
	noonHour = 12
	// idleAfter is how long a quarantined test may go without running, until it no longer counts as in quarantine.
	idleAfter = 7 * day
)

// A FailureOutcome is what a monitor made of one failure.
type FailureOutcome struct {
	Run     *health.Run
	Failure health.FailedTest
	// Objection says why the failure would have blocked its run. It is empty if the failure would have been excused.
	Objection string
}

// Replay plays runs, which are in the order of their starts, to a candidate. It returns the candidate's decision on
// each failure, and the number of tests that it had in quarantine at noon UTC, summed over the days.
func Replay(candidate Candidate, runs []*health.Run) (decisions []FailureOutcome, testDays int) {
	if len(runs) == 0 {
		return nil, 0
	}

	replay := newReplay(candidate.Monitor, runs)
	for _, veto := range candidate.Vetoes {
		replay.vetoes = append(replay.vetoes, newReplay(veto, runs))
	}

	// The clock ticks at each midnight and noon.
	clock := runs[0].Started.UTC().Truncate(day)
	for _, run := range runs {
		for !clock.After(run.Started) {
			replay.tick(clock)
			if clock.Hour() == noonHour {
				testDays += replay.countQuarantined(clock)
			}
			clock = clock.Add(day / 2)
		}

		if run.Apart {
			continue
		}
		for _, failure := range run.Failures {
			decisions = append(decisions, FailureOutcome{Run: run, Failure: failure, Objection: replay.objection(run, failure)})
		}
	}
	return decisions, testDays
}

// A replay is a monitor whose alarms quarantine, part of the way through a history.
type replay struct {
	monitor health.Monitor
	// future holds the runs whose results are not known yet.
	future []*health.Run
	// monitored holds the known runs that the monitor reads.
	monitored health.Log
	// trunk and branches hold all known runs, whichever the monitor reads, since evidence guards look at them all.
	trunk    health.Log
	branches map[string]*health.Log
	alarmed  map[health.TestNumber]bool
	// vetoes replay the monitors whose alarms keep a test out of quarantine.
	vetoes []*replay
}

func newReplay(monitor health.Monitor, runs []*health.Run) *replay {
	return &replay{
		monitor:  monitor.WithDefaults(),
		future:   runs,
		branches: map[string]*health.Log{},
		alarmed:  map[health.TestNumber]bool{},
	}
}

// advanceTo adds to the logs each run whose results are known by a time.
func (r *replay) advanceTo(now time.Time) {
	latestKnownStart := now.Add(-Lag)
	for len(r.future) > 0 && !r.future[0].Started.After(latestKnownStart) {
		run := r.future[0]
		r.future = r.future[1:]

		if r.monitor.Reads(run) {
			r.monitored.Add(run)
		}
		if r.monitor.Kind == health.ByEvidence {
			r.logOfBranch(run).Add(run)
		}
	}
}

// logOfBranch returns the log of the branch that a run is on.
func (r *replay) logOfBranch(run *health.Run) *health.Log {
	if run.OnDefaultBranch {
		return &r.trunk
	}
	if r.branches[run.Branch] == nil {
		r.branches[run.Branch] = &health.Log{}
	}
	return r.branches[run.Branch]
}

// step lets the monitor decide on a test, and keeps its decision.
func (r *replay) step(test health.TestNumber, now time.Time) health.Reading {
	reading := r.monitor.Step(&r.monitored, test, now, r.alarmed[test])
	r.alarmed[test] = reading.Alarmed
	return reading
}

// tick moves the replay on to a midnight or a noon. A daily monitor decides on all tests at midnight.
// Any other does so at noon, just before the tests in quarantine are counted.
func (r *replay) tick(now time.Time) {
	for _, veto := range r.vetoes {
		veto.tick(now)
	}
	r.advanceTo(now)

	decidingHour := noonHour
	if r.monitor.Daily() {
		decidingHour = 0
	}
	if now.Hour() != decidingHour {
		return
	}
	for _, test := range r.monitored.Failed() {
		r.step(test, now)
	}
}

// countQuarantined returns how many tests are in quarantine. A test that no longer runs is no debt, and is left out.
func (r *replay) countQuarantined(now time.Time) int {
	count := 0
	for _, test := range r.monitored.Failed() {
		if r.alarmed[test] && r.monitored.RanSince(test, now.Add(-idleAfter)) {
			count++
		}
	}
	return count
}

// read returns a test's state at a time. A daily monitor keeps to what it decided at midnight.
func (r *replay) read(test health.TestNumber, now time.Time) health.Reading {
	r.advanceTo(now)
	if r.monitor.Daily() {
		return health.Reading{Alarmed: r.alarmed[test], Evidence: "its rate at midnight was not too high"}
	}
	return r.step(test, now)
}

// objection says why a failure would have blocked its run, or returns "" if it would have been excused.
func (r *replay) objection(run *health.Run, failure health.FailedTest) string {
	reading := r.read(failure.Test, run.Started)
	if !reading.Alarmed {
		return "it was not in quarantine: " + reading.Evidence
	}
	for _, veto := range r.vetoes {
		if veto.read(failure.Test, run.Started).Alarmed {
			return "another automation had enabled it"
		}
	}
	if r.monitor.Kind != health.ByEvidence {
		return "" // The rules of other monitors have no guard.
	}

	guard := r.monitor.Guard(reading.Proofs, run.Started)
	r.trunk.CompleteGuard(guard, failure.Test, run.Variant, run.Started)
	if !run.OnDefaultBranch {
		r.logOfBranch(run).CompleteGuard(guard, failure.Test, run.Variant, run.Started)
	}
	return guard.Objection(failure.Signatures, len(run.Failures))
}
