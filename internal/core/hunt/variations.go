package hunt

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/core/triage"
)

// A variation is one way to run some tests.
type variation struct {
	// name says what is varied, in words that can follow "it failed".
	name string
	// order holds the units to run. The conditions name no tests, and with Suite set leave their order to the runner.
	order      []*test
	conditions triage.Conditions
	// isOfOrder means that nothing is varied but which tests run, and in what order.
	isOfOrder bool
	// sweeps counts how often it has been run.
	sweeps int
	// wasFollowed means that the tests of its last sweep ran in its order.
	wasFollowed bool
}

// asConditions returns what to ask of a lab for a sweep.
func (v *variation) asConditions() triage.Conditions {
	conditions := v.conditions
	if !conditions.Suite {
		conditions.Before = refsOf(v.order)
	}
	return conditions
}

// isPlain reports whether the variation runs each test once, with the random numbers that it would usually get.
func (v *variation) isPlain() bool {
	return v.conditions.RoundsInProcess() == 1 && v.conditions.Seeds[triage.RandomSeed] == 0
}

// of returns a variation like this one, of other units.
func (v *variation) of(order []*test) *variation {
	like := &variation{name: v.name, order: order, conditions: v.conditions, isOfOrder: v.isOfOrder}
	like.conditions.Suite = false
	return like
}

func inOrder(name string, order []*test) *variation {
	return &variation{name: name, order: offBench(order), conditions: triage.Conditions{Workers: 1}, isOfOrder: true}
}

func alone(unit *test) *variation {
	return inOrder("alone", nil).of([]*test{unit})
}

func offBench(units []*test) []*test {
	return those(units, func(t *test) bool { return !t.benched })
}

// under returns the variation that runs some units, which are in their usual order, under conditions.
func (h *hunt) under(name string, units []*test, conditions triage.Conditions) *variation {
	v := &variation{name: name, order: offBench(units), conditions: conditions}
	v.conditions.Suite = h.isWholeSuite(v.order)
	return v
}

// isWholeSuite reports whether some units are all that the command runs.
func (h *hunt) isWholeSuite(units []*test) bool {
	return !h.Partial && h.ledger.isWhole && len(units) == len(h.ledger.units)
}

const (
	usualOrderName = "in the usual order"
	secondRunName  = "on a second run in one process"
)

// usualOrder returns the variation that runs some units as the command would, with its own number of workers.
func (h *hunt) usualOrder(units []*test) *variation {
	v := h.under(usualOrderName, units, triage.Conditions{})
	v.isOfOrder = true
	return v
}

// How many variations some families have. Hash seeds are many, since one order of a set in ten may be the bad one.
const (
	usualOrderSweeps = 3
	iterationSeeds   = 12
	hashSeeds        = 30
	shuffleSeeds     = 20
)

// families returns all that a hunt tries, the most fruitful first.
func (h *hunt) families() []family {
	return []family{
		{name: "reversed and shuffled orders", weight: 2, variations: h.otherOrders},
		{name: "a second run in one process", weight: 3, variations: h.secondRuns},
		{name: "iteration seeds", weight: 3, variations: h.seeds(triage.IterationSeed, iterationSeeds)},
		{name: "hash seeds", weight: 2, variations: h.seeds(triage.HashSeed, hashSeeds)},
		{name: "pairs of tests", weight: 4, variations: h.pairOrders},
		{name: "many rounds", weight: 2, variations: h.manyRounds},
		{name: "isolation", weight: 3, variations: h.isolation},
		{name: "time zones, locales and CPUs", weight: 1, variations: h.settings},
		{name: "the usual order", weight: 1, variations: h.usualOrders},
		{name: leakersName, weight: leakersWeight, variations: h.afterWatchedLeakers},
	}
}

func (h *hunt) usualOrders(yield func(*variation) bool) {
	v := h.usualOrder(h.ledger.units)
	v.conditions.Fresh = true
	for range usualOrderSweeps {
		if !yield(v) {
			return
		}
	}
}

// otherOrders reverses the suite, so that each test has had every other before it once. It then shuffles the suite,
// if the runner did not follow that order: its own shuffling is then the only way to move tests.
func (h *hunt) otherOrders(yield func(*variation) bool) {
	backward := inOrder("in reverse order", reversed(h.ledger.units))
	if len(backward.order) < 2 || !yield(backward) || backward.wasFollowed {
		return
	}
	for seed := 1; seed <= shuffleSeeds; seed++ {
		v := h.under("in a shuffled order", h.ledger.units, triage.Conditions{Workers: 1, Seed: strconv.Itoa(seed)})
		v.isOfOrder = true
		if !yield(v) {
			return
		}
	}
}

// pairOrders makes every two tests neighbours, both ways round, so that no test between them can clean up.
func (h *hunt) pairOrders(yield func(*variation) bool) {
	for order := range ordersCoveringPairs(h.ledger.units) {
		if !yield(inOrder("in another order", order)) {
			return
		}
	}
	h.hasCoveredPairs = true
}

// seeds returns the variations that give one source of chance one seed after another.
func (h *hunt) seeds(lever triage.Lever, count int) iter.Seq[*variation] {
	return func(yield func(*variation) bool) {
		for seed := 1; seed <= count && h.levers[lever]; seed++ {
			conditions := triage.Conditions{Workers: 1, Seeds: triage.Seeds{lever: seed}}
			name := fmt.Sprintf("with the %s seed %d", lever, seed)
			if !yield(h.under(name, h.ledger.wantedUnits(), conditions)) {
				return
			}
		}
	}
}

func (h *hunt) settings(yield func(*variation) bool) {
	for _, conditions := range h.Settings {
		name := "with " + strings.TrimPrefix(conditions.String(), "alone, ")
		if !yield(h.under(name, h.ledger.wantedUnits(), conditions)) {
			return
		}
	}
}

func (h *hunt) secondRuns(yield func(*variation) bool) {
	conditions := triage.Conditions{Workers: 1, Twice: true}
	h.inBatches(h.ledger.wantedUnits(), secondRunName, conditions, yield)
}

const (
	// A quickTest gets its rounds before any slower one, since they are nearly free.
	quickTest = 10 * time.Millisecond
	// longestRounds is the most time that the rounds of one test may take in one sweep.
	longestRounds = 10 * time.Second
)

// manyRounds repeats the tests within one process, more often each time, to see a rare failure.
// It leaves out those that have failed, or cannot be repeated, whose failures would only fill the memory.
func (h *hunt) manyRounds(yield func(*variation) bool) {
	for _, quick := range []bool{true, false} {
		given := map[*test]bool{}
		for _, unit := range h.ledger.wantedUnits() {
			given[unit] = quick == (unit.duration <= quickTest)
		}

		for _, rounds := range []int{10, 100, 1000} {
			failed := those(h.ledger.tests, func(t *test) bool { return t.failing.sweeps > 0 || t.repeats.areUnfair })
			hasFailed := setOf(unitsOf(failed))
			units := those(h.ledger.units, func(t *test) bool {
				return given[t] && !hasFailed[t] && time.Duration(rounds)*t.duration <= longestRounds
			})
			conditions := triage.Conditions{Workers: 1, Rounds: rounds}
			if h.levers[triage.RandomSeed] {
				// Each round takes the next seed, so no seed comes twice if each series starts at its own length.
				conditions.Seeds = triage.Seeds{triage.RandomSeed: rounds}
			}
			if !h.inBatches(units, fmt.Sprintf("in %d rounds in one process", rounds), conditions, yield) {
				return
			}
		}
	}
}

const (
	// One batch of rounds takes about this fraction of the budget, or else startsInBatch times its runner's start.
	batchesInBudget = 20
	startsInBatch   = 3
	// mostAttempts bounds the rounds of all tests in one batch, and so its memory.
	mostAttempts = 50_000
)

// inBatches yields variations that have some units between them, and each take a small part of the budget.
// It reports whether all were taken.
func (h *hunt) inBatches(units []*test, name string, conditions triage.Conditions, yield func(*variation) bool) bool {
	rounds := conditions.RoundsInProcess()
	for len(units) > 0 {
		share := max(h.Budget/batchesInBudget, startsInBatch*h.costs.quickestStart)
		count := min(h.costs.countFitting(units, rounds, share), mostAttempts/rounds)
		count = max(count, 1)
		if !yield(h.under(name, units[:count], conditions)) {
			return false
		}
		units = units[count:]
	}
	return true
}

// isolation runs each file by itself, then each class or block, and then each test. The tests that have never passed
// go first, since each may be the victim of tests that have always run before it.
func (h *hunt) isolation(yield func(*variation) bool) {
	isolated := map[*test]bool{}
	isolate := func(units []*test) bool {
		for _, unit := range units {
			if isolated[unit] || !unit.wanted || unit.benched || unit.isFind() {
				continue
			}
			isolated[unit] = true
			if !yield(alone(unit)) {
				return false
			}
		}
		return true
	}

	// Where many tests always fail, they must not keep the rest from their turn.
	const mostFirst = 10
	neverPassed := unitsOf(those(h.ledger.tests, (*test).neverPassed))
	if !isolate(neverPassed[:min(len(neverPassed), mostFirst)]) {
		return
	}

	for _, part := range groupTests(h.ledger.units).parts() {
		units := part.inOrder()
		isWorthASweep := len(units) > 1 && slices.ContainsFunc(units, func(t *test) bool { return t.wanted })
		if isWorthASweep && !yield(inOrder("with only its own file or class", units)) {
			return
		}
	}
	isolate(slices.Concat(neverPassed, h.ledger.units))
}
