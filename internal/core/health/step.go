package health

import (
	"fmt"
	"slices"
	"time"
)

// A Reading is what a monitor makes of a test.
type Reading struct {
	Alarmed bool
	// Evidence gives the level in a sentence that a person can check.
	Evidence string
	// Flakes are those that it counted.
	Flakes Flakes
	// Proofs are set by the evidence monitor.
	Proofs Proofs
}

const (
	week         = 7 * day
	lastAttempts = 50
)

// Step returns a test's state from the runs that the monitor reads, and its state until now.
func (m Monitor) Step(l *Log, t TestNumber, now time.Time, alarmed bool) (r Reading) {
	var level int
	switch m.Kind {
	case ByFailureRate:
		return m.stepRate(l, t, now, alarmed)
	case ByEvidence:
		r.Flakes = l.Flakes(t, now, Window)
		level, r.Evidence, r.Proofs = len(r.Flakes), r.Flakes.describe(Window), l.proofs(t, r.Flakes, now)
	case ByPassOnRetry:
		r.Flakes = slices.DeleteFunc(l.Flakes(t, now, week), func(f Flake) bool { return !f.OnSameCode })
		level, r.Evidence = len(r.Flakes), r.Flakes.describe(week)
	case ByTransitions:
		level = l.transitions(t, now)
		r.Evidence = fmt.Sprintf("its outcome changed %d times in a variant's last %d attempts", level, lastAttempts)
	case ByBreakage:
		s := l.streak(t, now, false)
		level, r.Evidence = s.length, s.String()
	}
	r.Alarmed = float64(level) >= *m.Alarm || alarmed && float64(level) > *m.Recover
	return r
}

// transitions returns the most changes of outcome among a test's last attempts on one branch and variant.
func (l *Log) transitions(t TestNumber, now time.Time) (most int) {
	for _, line := range l.lines(t, now) {
		attempts := make([]bool, 0, lastAttempts+1) // whether each failed, latest first
		for r, hard := range executions(t, slices.Backward(line)) {
			if r.Outage {
				continue
			}
			if attempts = append(attempts, hard); !hard && r.failed.has(t) {
				attempts = append(attempts, true)
			}
			if len(attempts) >= lastAttempts {
				break
			}
		}
		most = max(most, len(slices.Compact(attempts[:min(len(attempts), lastAttempts)]))-1)
	}
	return most
}

// A rate counts attempts.
type rate struct{ failed, all int }

func (r rate) above(percent float64) bool { return 100*float64(r.failed) > percent*float64(r.all) }

func rateIn(runs []*Run, t TestNumber, inOutages bool) (counted rate) {
	for _, r := range runs {
		if !r.Ran(t) || r.Outage && !inOutages || r.Queued {
			continue
		}
		if counted.all++; r.failed.has(t) {
			if counted.failed++; !r.hard.has(t) {
				counted.all++
			}
		}
	}
	return counted
}

func (m Monitor) stepRate(l *Log, t TestNumber, now time.Time, alarmed bool) Reading {
	from := now.Add(-week)
	if !alarmed && len(l.Incidents(t, from)) == 0 { // as for nearly all
		return Reading{}
	}
	own := rateIn(since(l.runs, from), t, alarmed) // an outage raises no alarm, and ends none
	r := Reading{
		Alarmed:  own.all >= m.LeastExecutions && own.above(*m.Alarm) || alarmed && own.above(*m.Recover),
		Evidence: fmt.Sprintf("failed %d of %d attempts in 7 days", own.failed, own.all),
	}
	// In the quarantine lane a muted test can show that it still fails, but not that it is well.
	if apart := rateIn(since(l.apart, from), t, true); alarmed && !r.Alarmed && apart.all > 0 && (own.all == 0 || apart.above(*m.Recover)) {
		r.Alarmed, r.Evidence = true, fmt.Sprintf("%s with its suite, and %d of %d apart from it", r.Evidence, apart.failed, apart.all)
	}
	return r
}
