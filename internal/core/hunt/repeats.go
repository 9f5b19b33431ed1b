package hunt

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A repeatRecord says whether it is fair to call a test flaky for what it does in repeats, or under an imposed random seed.
//
// Those are cheap ways to see a rare failure, but they also fail tests that no run of their suite can: one whose set-up is
// made once, one that draws from a generator which its project seeds, or one that adds to something until it overflows.
type repeatRecord struct {
	// areFair means that the test fails by chance, or because its first run disturbs its second.
	areFair bool
	// areUnfair means that it does the same in every process, and only its repeats differ from its first run.
	areUnfair  bool
	wasChecked bool
	// failedRounds holds, for each variation, the rounds that failed in its first sweep.
	failedRounds map[*variation][]int
}

// add takes in a sweep that is not plain. Only chance can make two sweeps of one variation fail in different rounds.
func (r *repeatRecord) add(seen sighting) {
	var failed []int
	for _, own := range seen.results {
		for round, attempt := range own.Attempts {
			if attempt.Outcome == result.Failed {
				failed = append(failed, round)
			}
		}
	}

	if first, isKnown := r.failedRounds[seen.variation]; isKnown {
		r.areFair = r.areFair || !slices.Equal(first, failed)
		return
	}
	if r.failedRounds == nil {
		r.failedRounds = map[*variation][]int{}
	}
	r.failedRounds[seen.variation] = failed
}

// restsOnRepeats reports whether the test would be a find, if its repeats were known to be fair.
func (t *test) restsOnRepeats() bool {
	return t.watched && t.isMixedAgain() && !t.isFind()
}

// checkRepeats decides about the tests that only repeats or imposed seeds have made both pass and fail.
// One that fails too rarely to tell stays a suspect.
func (h *hunt) checkRepeats() {
	open := those(h.ledger.tests, func(t *test) bool { return t.restsOnRepeats() && !t.repeats.wasChecked })
	for _, t := range open {
		t.repeats.wasChecked = true
	}
	h.acceptOwnPolluters(open)
	for _, rounds := range []int{100, 3000} {
		h.lookForChance(those(open, (*test).restsOnRepeats), rounds)
	}
}

// The runner's own commands, of which each test needs one, may take this fraction of the time that is left.
const commandsInTimeLeft = 4

// acceptOwnPolluters makes finds of the tests whose second run fails because of their first.
func (h *hunt) acceptOwnPolluters(tests []*test) {
	tests = h.thoseThatFailSecondWithAnySeed(those(tests, func(t *test) bool { return t.failing.round == 1 }))

	commandsEnd := h.Now().Add(h.timeLeft() / commandsInTimeLeft)
	for _, t := range tests {
		// A sweep's rounds share the set-up of a class or file, so the test may only have used that up.
		// The runner's own way to run a test twice says whether anyone can meet the failure.
		outcome := result.Skipped
		if !h.stopped() && h.Now().Before(commandsEnd) {
			outcome = h.lab.RunTwice(h.ctx, t.ref, h.limitFor(alone(t.unit)))
		}
		if outcome == result.Failed || outcome == result.Skipped && !h.lab.HasSharedSetUp(h.ctx, t.ref) {
			t.repeats.areFair = true
		}
	}
}

// thoseThatFailSecondWithAnySeed leaves out the tests whose second run only draws the next of their project's seeded numbers.
func (h *hunt) thoseThatFailSecondWithAnySeed(tests []*test) []*test {
	for sweep := 0; sweep < sharedSweeps && len(tests) > 0 && h.levers[triage.RandomSeed]; sweep++ {
		firstSeed := 2*sweep + 1 // The second run takes the next one.
		conditions := triage.Conditions{Workers: 1, Twice: true, Seeds: triage.Seeds{triage.RandomSeed: firstSeed}}
		v := &variation{name: secondRunName, order: unitsOf(tests), conditions: conditions}
		made := h.sweep(v, h.limitFor(v))
		tests = those(tests, func(t *test) bool {
			outcomes := made.outcomes[t]
			endedItsRounds := len(outcomes) == 1 && outcomes[0]
			return endedItsRounds || slices.Equal(outcomes, roundOutcomes{false, true})
		})
	}
	return tests
}

// lookForChance repeats some tests in a few processes, with their random numbers left alone.
// It clears those that fail in the same rounds of each.
func (h *hunt) lookForChance(tests []*test, rounds int) {
	if len(tests) == 0 {
		return
	}
	v := inRounds(rounds)(h, &variation{name: "repeated in one process"}, tests)
	sightings := map[*test]int{}
	for range sharedSweeps {
		if !slices.ContainsFunc(tests, (*test).restsOnRepeats) || h.costs.of(v) > h.timeLeft() {
			return
		}
		for t := range h.sweep(v, h.limitFor(v)).outcomes {
			sightings[t]++
		}
	}

	for _, t := range those(tests, (*test).restsOnRepeats) {
		failures := len(t.repeats.failedRounds[v])
		if sightings[t] == sharedSweeps && failures > 0 && failures < v.conditions.Rounds {
			t.repeats.areUnfair = true
			t.forgetRepeats()
		}
	}
}
