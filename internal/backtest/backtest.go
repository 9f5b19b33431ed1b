// Package backtest replays a history through monitors, with no look ahead, and scores them with hindsight. It does no I/O.
package backtest

import (
	"slices"
	"time"

	"sickbay/internal/detect"
)

// Lag is how long after its start a run's results are taken to be known.
const Lag = 2 * time.Hour

const day = 24 * time.Hour

// A Decision is what a monitor made of one failure.
type Decision struct {
	Run     *detect.Run
	Failure detect.Failure
	// Objection is empty if it was excused.
	Objection string
}

// Replay returns a monitor's decision on each failure of some runs, which are in the order of their
// starts, and the number of tests that it had in quarantine at noon UTC, summed over the days.
func Replay(m detect.Monitor, runs []*detect.Run, tests int) (decisions []Decision, testDays int) {
	if len(runs) == 0 {
		return nil, 0
	}
	known, lastRan := 0, make([]time.Time, tests)
	learn := func(now time.Time) {
		for ; known < len(runs) && !runs[known].Started.After(now.Add(-Lag)); known++ {
			m.Observe(runs[known])
			each(runs[known], func(t detect.Test, _ *detect.Failure) { lastRan[t] = runs[known].Started })
		}
	}
	clock := runs[0].Started.UTC().Truncate(day)
	for _, run := range runs {
		for ; !clock.After(run.Started); clock = clock.Add(day / 2) {
			if learn(clock); clock.Hour() == 0 {
				m.Tick(clock)
				continue
			}
			for t, last := range lastRan {
				if clock.Sub(last) <= 7*day && m.Holds(detect.Test(t), clock) { // one that no longer runs is no debt
					testDays++
				}
			}
		}
		learn(run.Started)
		for _, f := range run.Failures {
			decisions = append(decisions, Decision{run, f, m.Objects(run, f)})
		}
	}
	return decisions, testDays
}

// each visits a run's executions. One that passed at once has no failure.
func each(run *detect.Run, visit func(detect.Test, *detect.Failure)) {
	for _, t := range run.Passed {
		visit(t, nil)
	}
	for i, f := range run.Failures {
		visit(f.Test, &run.Failures[i])
	}
}

// A Score counts runs that had a failure, by what hindsight makes of them.
type Score struct {
	// Flaky runs had only flakes, and Avoided is how many of them would have passed.
	Flaky   int `json:"flakyRuns"`
	Avoided int `json:"avoided"`
	// Regressed runs had a regression, and Leaked is how many of them would have passed.
	Regressed int `json:"regressionRuns"`
	Leaked    int `json:"leaked"`
}

// Score scores decisions, in which each run's are together.
func (h Hindsight) Score(decisions []Decision) (s Score) {
	for len(decisions) > 0 {
		run := decisions[0].Run
		own := decisions[:len(run.Failures)]
		decisions = decisions[len(own):]
		green := 1
		if slices.ContainsFunc(own, func(d Decision) bool { return d.Objection != "" }) {
			green = 0
		}
		if slices.ContainsFunc(own, func(d Decision) bool { return h.Of(d) == Regression }) {
			s.Regressed, s.Leaked = s.Regressed+1, s.Leaked+green
		} else if !slices.ContainsFunc(own, func(d Decision) bool { return h.Of(d) != Flake }) {
			s.Flaky, s.Avoided = s.Flaky+1, s.Avoided+green
		}
	}
	return s
}
