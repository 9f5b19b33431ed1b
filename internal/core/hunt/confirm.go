package hunt

import (
	"slices"

	"sickbay/internal/core/triage"
)

// A replay makes the variation that should give some suspects the outcome again which they had under an earlier one.
type replay func(h *hunt, earlier *variation, suspects []*test) *variation

// replays are tried in turn, until the outcome comes: the cheap one, the exact one, and then many rounds for a rare one.
var replays = []replay{narrowed, exactly, inRounds(30), exactly, inRounds(500)}

// confirm makes finds of the suspects that are flaky.
func (h *hunt) confirm() {
	h.replaySuspects()
	h.checkRepeats()
}

// replaySuspects runs the suspects again, until each has had both outcomes again or all replays have missed.
// The suspects of one sweep share their replays, so that fifty cost no more than one.
func (h *hunt) replaySuspects() {
	for !h.stopped() {
		open := those(h.ledger.tests, func(t *test) bool { return t.awaited() != nil && t.awaited().misses < len(replays) })
		if len(open) == 0 {
			return
		}

		first := *open[0].awaited()
		together := those(open, func(t *test) bool {
			return t.awaited().variation == first.variation && t.awaited().misses == first.misses
		})
		sweepsBefore := map[*outcomeRecord]int{}
		for _, t := range together {
			sweepsBefore[t.awaited()] = t.awaited().sweeps
		}

		v := replays[first.misses](h, first.variation, together)
		if len(v.order) > 0 && h.costs.of(v) < h.timeLeft() {
			h.sweep(v, h.limitFor(v))
		}
		for record, before := range sweepsBefore {
			if record.sweeps == before {
				record.misses++
			}
		}
	}
}

// lastChances is how often all the replays are made again, once there is nothing else to try.
const lastChances = 6

// confirmAtLength gives more replays to the suspects that remain, which may fail only rarely.
func (h *hunt) confirmAtLength() {
	for range lastChances {
		for _, t := range those(h.ledger.tests, (*test).isSuspect) {
			t.failing.misses = 0
			t.passing.misses = 0
		}
		h.confirm()
	}
}

// awaited returns the record of the outcome that should come next to show more of a test, or nil if nothing is in doubt.
func (t *test) awaited() *outcomeRecord {
	// Many tests cannot run twice, so that must not hide that another test disturbs one of them.
	mayHaveTwoCauses := t.failing.round == 1 && t.plain.changes > 0 && !t.countsOnlyPlain && t.note == nil
	switch {
	case !t.hasBothOutcomes():
		return nil
	case !t.isMixedAgain():
		return t.recordOf(t.needsFailure())
	case mayHaveTwoCauses:
		return t.plain.recordOf(t.plain.needsFailure())
	default:
		return nil
	}
}

func exactly(_ *hunt, earlier *variation, _ []*test) *variation {
	return earlier
}

// narrowed leaves out the tests that are unlikely to matter. In a variation of order, those are the other files' tests,
// and those after the last suspect. In any other, they are all but the suspects.
func narrowed(_ *hunt, earlier *variation, suspects []*test) *variation {
	isSuspect := setOf(unitsOf(suspects))
	scopes := map[string]bool{}
	for _, t := range suspects {
		scopes[t.ref.Scope] = true
	}

	order := those(earlier.order, func(t *test) bool { return isSuspect[t] || earlier.isOfOrder && scopes[t.ref.Scope] })
	for len(order) > 0 && !isSuspect[order[len(order)-1]] {
		order = order[:len(order)-1]
	}
	if slices.Equal(order, earlier.order) {
		return earlier
	}
	return earlier.of(order)
}

// inRounds returns the replay that repeats the suspects in one process, as often as it is given or as time allows.
func inRounds(most int) replay {
	return func(h *hunt, earlier *variation, suspects []*test) *variation {
		v := earlier.of(unitsOf(suspects))
		v.conditions.Twice = false
		v.conditions.Workers = 1

		rounds := min(most, mostAttempts/len(v.order))
		for rounds > 1 && h.costs.countFitting(v.order, rounds, h.Budget/batchesInBudget) < len(v.order) {
			rounds /= 2
		}
		v.conditions.Rounds = rounds
		return v
	}
}

// failingConditions returns the conditions of a test's first failure, for a trial that has the test as its subject.
func (t *test) failingConditions() triage.Conditions {
	conditions := t.failing.variation.conditions
	conditions.Fresh = false
	if !conditions.Suite || conditions.Workers == 1 {
		conditions.Suite = false
		conditions.Before = refsOf(t.failing.earlier)
	}
	return conditions
}

// leads returns the conditions under which a triage should try a test first, the simplest first.
func (t *test) leads() []triage.Conditions {
	exact := t.failingConditions()
	if t.failing.variation.isOfOrder {
		return []triage.Conditions{exact}
	}

	var leads []triage.Conditions
	if seeds := t.failingSeeds(); seeds != nil && exact.Rounds > 1 {
		leads = append(leads, triage.Conditions{Workers: 1, Seeds: seeds})
	}
	byItself := exact
	byItself.Before = nil
	leads = append(leads, byItself)

	// A triage takes a lead that has other tests for a sign of order dependence, so they are named only if they seem needed.
	neededCompany := len(exact.Before) > 0 && t.failing.misses > 0
	if neededCompany && exact.RoundsInProcess() == 1 {
		leads = append(leads, exact)
	}
	return leads
}

// failingSeeds returns the seeds of the round in which a test first failed, or nil if it had none.
func (t *test) failingSeeds() triage.Seeds {
	var seeds triage.Seeds
	for lever, first := range t.failing.variation.conditions.Seeds {
		seeds = triage.Seeds{lever: first + t.failing.round} // No variation has more than one.
	}
	return seeds
}
