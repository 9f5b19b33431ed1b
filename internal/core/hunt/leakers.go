package hunt

import (
	"cmp"
	"iter"
	"slices"

	"sickbay/internal/core/triage"
)

// A leaker is a test that leaves shared state changed. Where most tests clean up after it, a victim fails only directly
// behind it. To cover all pairs can take thousands of sweeps, and those of one leaker take one short sweep for each test.

const (
	leakersName   = "right after a test that leaks"
	leakersWeight = 6
	// mostWatchedLeakers bounds the tests that are followed on suspicion alone. Many only fill a cache.
	mostWatchedLeakers = 3
	// A file's tests get so many more turns behind a leaker for each find among them, since neighbours tend to be alike.
	turnsPerFind = 4
)

// afterWatchedLeakers watches what the suite's tests leave changed, and runs each test after the likeliest polluters.
func (h *hunt) afterWatchedLeakers(yield func(*variation) bool) {
	if h.hasCoveredPairs {
		return
	}
	for _, leaker := range h.watchForLeakers() {
		for v := range h.after(leaker) {
			if !yield(v) {
				return
			}
		}
	}
}

// watchForLeakers returns the first test to change each of a few pieces of state. It prefers state that a few others change
// too, since they may be cleaning up. The sweep's outcomes do not count, since watching slows the tests down.
func (h *hunt) watchForLeakers() []*test {
	v := h.cutToFit(h.under(leakersName, h.ledger.units, triage.Conditions{Workers: 1, Watch: true}))
	if v == nil || len(v.order) < 2 {
		return nil
	}
	shown, _ := h.lab.Sweep(h.ctx, v.asConditions(), h.limitFor(v)) // A sweep that cannot be had shows no changes.
	h.runs++

	var states []triage.SharedState
	changers := map[triage.SharedState][]*test{}
	for _, change := range shown.Changes {
		if len(change.By.Path) == 0 {
			continue // The loading of a file is no test to run.
		}
		if changers[change.SharedState] == nil {
			states = append(states, change.SharedState)
		}
		changers[change.SharedState] = append(changers[change.SharedState], h.ledger.entryFor(change.By))
	}
	doubt := func(state triage.SharedState) int {
		if count := len(changers[state]); count > 1 {
			return count
		}
		return len(shown.Changes) + 1
	}
	slices.SortStableFunc(states, func(a, b triage.SharedState) int { return doubt(a) - doubt(b) })

	var firsts []*test
	for _, state := range states {
		firsts = append(firsts, changers[state][0])
	}
	leakers := unitsOf(firsts)
	return leakers[:min(len(leakers), mostWatchedLeakers)]
}

// newPolluters returns the first polluter of each triaged find, unless tests are already run after one of its polluters.
func (h *hunt) newPolluters() []*test {
	var polluters []*test
	for _, t := range those(h.ledger.tests, func(t *test) bool { return t.triaged && t.hasCause() }) {
		isFile := func(ref triage.Ref) bool { return len(ref.Path) == 0 }
		polluting := slices.DeleteFunc(Find{Note: *t.note}.Polluters(), isFile)
		others := those(h.ledger.unitsNamed(polluting), func(p *test) bool { return p != t.unit })
		isKnown := func(p *test) bool { return p.isFollowed || slices.Contains(polluters, p) }
		if len(others) > 0 && !slices.ContainsFunc(others, isKnown) {
			polluters = append(polluters, others[0])
		}
	}
	return polluters
}

// after returns variations that put each wanted test directly after a leaker, unless all pairs have been covered by then.
func (h *hunt) after(leaker *test) iter.Seq[*variation] {
	var waiting []*test
	if !leaker.isFollowed {
		waiting = those(h.ledger.wantedUnits(), func(t *test) bool { return t != leaker && canShareProcess(leaker, t) })
	}
	leaker.isFollowed = true

	return func(yield func(*variation) bool) {
		turns := map[string]int{}
		for len(waiting) > 0 && !h.hasCoveredPairs {
			next := h.likeliestVictim(waiting, turns)
			turns[next.ref.Scope]++
			waiting = those(waiting, func(t *test) bool { return t != next })

			// Some more of its file come nearly free, and fail too if nothing cleans up.
			more := those(waiting, func(t *test) bool { return t.ref.Scope == next.ref.Scope })
			more = more[:h.costs.countFitting(more, 1, h.costs.quickestStart/4)]
			order := groupTests(slices.Concat([]*test{leaker, next}, more)).inOrder()
			if !next.isPlainFind() && !yield(inOrder("after "+leaker.ref.Result().Name(), order)) {
				return
			}
		}
	}
}

// isPlainFind reports whether plain sweeps have already shown the test to be flaky.
func (t *test) isPlainFind() bool {
	return t.plain.isMixedAgain()
}

// likeliestVictim returns a waiting test of the file that has had the fewest turns for its finds.
func (h *hunt) likeliestVictim(waiting []*test, turns map[string]int) *test {
	finds := map[string]int{}
	for _, t := range those(h.ledger.tests, (*test).isPlainFind) {
		finds[t.ref.Scope]++
	}
	load := func(t *test) float64 {
		return float64(1+turns[t.ref.Scope]) / float64(1+turnsPerFind*finds[t.ref.Scope])
	}
	return slices.MinFunc(waiting, func(a, b *test) int { return cmp.Compare(load(a), load(b)) })
}
