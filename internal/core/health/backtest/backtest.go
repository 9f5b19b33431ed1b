// Package backtest replays a history through monitors, with no look ahead, and scores them with hindsight. It does no I/O.
package backtest

import (
	"slices"
	"time"

	"sickbay/internal/core/health"
)

// Lag is how long after its start a run's results are taken to be known.
const Lag = 2 * time.Hour

const day = 24 * time.Hour

// A FailureOutcome is what a monitor made of one failure.
type FailureOutcome struct {
	Run     *health.Run
	Failure health.FailedTest
	// Objection is empty if it was excused.
	Objection string
}

// A replay is a monitor whose alarms quarantine, part of the way through a history.
type replay struct {
	health.Monitor
	unknown []*health.Run
	log     health.Log
	// trunk and branches hold all runs, whichever the monitor reads, for the guards.
	trunk    health.Log
	branches map[string]*health.Log
	alarmed  map[health.TestNumber]bool
	vetoes   []*replay
}

func newReplay(m health.Monitor, runs []*health.Run) *replay {
	return &replay{Monitor: m.WithDefaults(), unknown: runs, branches: map[string]*health.Log{}, alarmed: map[health.TestNumber]bool{}}
}

// Replay returns a candidate's decision on each failure of some runs, which are in the order of their
// starts, and the number of tests that it had in quarantine at noon UTC, summed over the days.
func Replay(c Candidate, runs []*health.Run) (decisions []FailureOutcome, testDays int) {
	if len(runs) == 0 {
		return nil, 0
	}
	p := newReplay(c.Monitor, runs)
	for _, m := range c.Vetoes {
		p.vetoes = append(p.vetoes, newReplay(m, runs))
	}
	clock := runs[0].Started.UTC().Truncate(day)
	for _, run := range runs {
		for ; !clock.After(run.Started); clock = clock.Add(day / 2) {
			testDays += p.tick(clock)
		}
		for i := 0; i < len(run.Failures) && !run.Apart; i++ {
			decisions = append(decisions, FailureOutcome{run, run.Failures[i], p.objection(run, run.Failures[i])})
		}
	}
	return decisions, testDays
}

func (p *replay) learn(now time.Time) {
	for ; len(p.unknown) > 0 && !p.unknown[0].Started.After(now.Add(-Lag)); p.unknown = p.unknown[1:] {
		run := p.unknown[0]
		if p.Reads(run) {
			p.log.Add(run)
		}
		if p.Kind == health.ByEvidence {
			p.branch(run).Add(run)
		}
	}
}

func (p *replay) branch(run *health.Run) *health.Log {
	if run.OnDefaultBranch {
		return &p.trunk
	}
	if p.branches[run.Branch] == nil {
		p.branches[run.Branch] = &health.Log{}
	}
	return p.branches[run.Branch]
}

func (p *replay) step(t health.TestNumber, now time.Time) health.Reading {
	r := p.Step(&p.log, t, now, p.alarmed[t])
	p.alarmed[t] = r.Alarmed
	return r
}

// tick takes a midnight or a noon, and at noon returns how many tests are in quarantine. One that no longer runs is no debt.
func (p *replay) tick(now time.Time) (held int) {
	for _, veto := range p.vetoes {
		veto.tick(now)
	}
	p.learn(now)
	noon := now.Hour() == 12
	for _, t := range p.log.Failed() {
		if noon != p.Daily() {
			p.step(t, now)
		}
		if noon && p.alarmed[t] && p.log.RanSince(t, now.Add(-7*day)) {
			held++
		}
	}
	return held
}

// read returns a test's state at a time.
func (p *replay) read(t health.TestNumber, now time.Time) health.Reading {
	if p.learn(now); p.Daily() {
		return health.Reading{Alarmed: p.alarmed[t], Evidence: "its rate at midnight was not too high"}
	}
	return p.step(t, now)
}

func (p *replay) objection(run *health.Run, f health.FailedTest) string {
	r := p.read(f.Test, run.Started)
	switch {
	case !r.Alarmed:
		return "it was not in quarantine: " + r.Evidence
	case slices.ContainsFunc(p.vetoes, func(veto *replay) bool { return veto.read(f.Test, run.Started).Alarmed }):
		return "another automation had enabled it"
	case p.Kind != health.ByEvidence:
		return ""
	}
	guard := p.Guard(r.Proofs, run.Started)
	if p.trunk.Weigh(guard, f.Test, run.Variant, run.Started); !run.OnDefaultBranch {
		p.branch(run).Weigh(guard, f.Test, run.Variant, run.Started)
	}
	return guard.Objection(f.Signatures, len(run.Failures))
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
func (h Hindsight) Score(decisions []FailureOutcome) (s Score) {
	for len(decisions) > 0 {
		run := decisions[0].Run
		own := decisions[:len(run.Failures)]
		decisions = decisions[len(own):]
		green := 1
		if slices.ContainsFunc(own, func(d FailureOutcome) bool { return d.Objection != "" }) {
			green = 0
		}
		if slices.ContainsFunc(own, func(d FailureOutcome) bool { return h.Of(d) == Regression }) {
			s.Regressed, s.Leaked = s.Regressed+1, s.Leaked+green
		} else if !slices.ContainsFunc(own, func(d FailureOutcome) bool { return h.Of(d) != Flake }) {
			s.Flaky, s.Avoided = s.Flaky+1, s.Avoided+green
		}
	}
	return s
}
