package hunt

import (
	"cmp"
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A swept is a sweep that has been entered in the ledger.
type swept struct {
	Sweep
	number   int
	took     time.Duration
	outcomes map[*test]roundOutcomes
}

// sweep makes one sweep of a variation, and enters it in the ledger.
func (h *hunt) sweep(v *variation, limit time.Duration) swept {
	if h.stopped() {
		return swept{}
	}
	conditions := v.asConditions()

	start := h.Now()
	shown, err := h.lab.Sweep(h.ctx, conditions, limit)
	if h.ctx.Err() != nil {
		return swept{} // A runner that is interrupted fails the test that it was in.
	}
	if err != nil {
		shown = Sweep{Trouble: err.Error()} // One variation that cannot be had is no reason to give up the rest.
	}
	h.runs++
	h.firstTrouble = cmp.Or(h.firstTrouble, shown.Trouble)

	made := swept{Sweep: shown, number: h.runs, took: h.Now().Sub(start)}
	if shown.TimedOut {
		made.Results = h.resultsOfHang(v, shown, limit)
	}
	made.outcomes = h.ledger.enter(made.number, v, made.Sweep)
	if !shown.TimedOut && len(made.outcomes) > 0 {
		h.costs.learn(v, made.took)
		h.learnLevers(conditions.Seeds, shown.Levers)
	}
	h.Report(triage.Progress{Stage: "hunting: " + v.name, Tally: triage.NewTally(h.runs, 0)})
	return made
}

// resultsOfHang returns the results that can be believed of a sweep that timed out. A runner that is ended may fail the
// tests that it was in, so only passes are kept. A test that was alone, and had plenty of time, has failed by hanging.
func (h *hunt) resultsOfHang(v *variation, shown Sweep, limit time.Duration) []*result.Result {
	passed := slices.DeleteFunc(slices.Clone(shown.Results), (*result.Result).FailedAnAttempt)
	wasAlone := len(v.order) == 1 && v.conditions.RoundsInProcess() == 1
	hadPlentyOfTime := h.costs.slowestStart > 0 && limit >= h.hangLimit(v)
	if !wasAlone || !hadPlentyOfTime || len(passed) > 0 {
		return passed
	}

	hung := v.order[0].ref.Result()
	hung.Outcome = result.Failed
	failure := result.Failure{Message: "it timed out after " + limit.Round(time.Second).String()}
	hung.Attempts = []result.Attempt{{Outcome: result.Failed, Failures: []result.Failure{failure}}}
	return []*result.Result{hung}
}

// learnLevers keeps which levers the runner has. One that was asked for, and had no effect, is not tried again.
func (h *hunt) learnLevers(asked triage.Seeds, offered []triage.Lever) {
	for _, lever := range offered {
		if _, isKnown := h.levers[lever]; !isKnown {
			h.levers[lever] = true
		}
	}
	for lever := range asked {
		if !slices.Contains(offered, lever) {
			h.levers[lever] = false
		}
	}
}

const (
	// mostRestarts is how often the rest of one variation is started again, after a hang or a crash.
	mostRestarts = 3
	// A unit that has stopped so many sweeps stays benched, even if it runs well alone.
	stopsToStayBenched = 2
)

// sweepPastStoppers sweeps a variation. Where a test hangs or crashes the runner, it benches that stopper, and runs the
// tests that were not reached. It returns the first sweep.
func (h *hunt) sweepPastStoppers(v *variation, limitFor func(*variation) time.Duration) Sweep {
	first := h.sweep(v, limitFor(v))

	var stoppers []*test
	last := first
	for !h.stopped() && len(v.order) > 1 {
		unreached := those(v.order, func(t *test) bool { return t.lastSweep != last.number })
		wentWrong := last.TimedOut || last.Trouble != ""
		if len(unreached) == 0 || !wentWrong {
			break
		}
		if last.TimedOut && ownTime(v.order)-ownTime(unreached) > last.took/2 {
			h.leaveOutForTime(unreached)
			break
		}

		stopper := h.findStopper(last, unreached)
		stopper.stops++
		stopper.benched = true
		stoppers = append(stoppers, stopper)

		rest := those(unreached, func(t *test) bool { return t != stopper })
		if len(rest) == 0 || len(stoppers) > mostRestarts {
			break
		}
		v = v.of(rest)
		last = h.sweep(v, limitFor(v))
	}

	for _, stopper := range stoppers {
		h.tryStopperAlone(stopper)
	}
	return first.Sweep
}

// findStopper guesses at which unit a sweep ended. A crash is often reported as a failure of the last test that ran.
func (h *hunt) findStopper(ended swept, unreached []*test) *test {
	if count := len(ended.Results); count > 0 && ended.Results[count-1].FailedAnAttempt() {
		return h.ledger.entryFor(triage.RefTo(ended.Results[count-1])).unit
	}
	return unreached[0]
}

// tryStopperAlone takes a unit off the bench if it runs well alone, since it was only a guess that it stopped a sweep.
func (h *hunt) tryStopperAlone(stopper *test) {
	if stopper.stops >= stopsToStayBenched || !h.ledger.anyRan() {
		return
	}
	v := alone(stopper)
	made := h.sweep(v, h.limitFor(v))
	if len(made.outcomes) > 0 && !made.TimedOut && made.Trouble == "" {
		stopper.benched = false
	}
}

// leaveOutForTime gives up the units that a suite is too slow ever to have reached.
func (h *hunt) leaveOutForTime(unreached []*test) {
	h.lackedTime = true
	left := setOf(those(unreached, func(t *test) bool { return t.wanted && t.lastSweep == 0 }))
	if len(left) == 0 {
		return
	}
	h.warn("the suite is too slow for the budget, so %d of its %d tests were left out; give a larger --budget",
		len(left), len(h.ledger.units))
	h.ledger.units = those(h.ledger.units, func(t *test) bool { return !left[t] })
	h.ledger.isWhole = false
}
