package triage

import (
	"slices"
	"strconv"
)

const (
	// replayRuns is how often to try conditions that should make the subject fail at once, if they are the cause.
	replayRuns = 3
	// mostShufflesForPass is the most orders to try in search of a pass. It can be low, since any test that the
	// subject needs comes before it in half of all orders.
	mostShufflesForPass = 6
	// mostSuspects is how many of the tests that change shared state are tried early.
	mostSuspects = 8
)

// A failingOrder is an order of tests in which the subject is known to have failed.
type failingOrder struct {
	description string
	conditions  Conditions
}

// failingOrders returns the orders that the brief knows of, cheapest to replay first.
func (b *Brief) failingOrders() []failingOrder {
	var orders []failingOrder
	for _, lead := range b.Leads {
		if lead.Suite || lead.listsOthers() {
			orders = append(orders, failingOrder{description: "the order in which it just failed", conditions: lead})
		}
	}
	if i := slices.IndexFunc(b.earlierFindings(), func(f Finding) bool { return len(f.Conditions.Before) > 0 }); i >= 0 {
		orders = append(orders, failingOrder{description: "the last note's order", conditions: b.Earlier.Findings[i].Conditions})
	}
	if len(b.Company.Earlier) > 0 {
		orders = append(orders, failingOrder{
			description: "the failing run's order",
			conditions:  after(b.Company.Earlier, b.Seed),
		})
	}
	if b.Seed != "" || b.Workers > 1 {
		orders = append(orders, failingOrder{
			description: "the failing run's seed and workers",
			conditions:  Conditions{Suite: true, Seed: b.Seed, Workers: b.Workers},
		})
	}
	return orders
}

// checkFailingOrders replays the orders in which the subject is known to have failed.
func (r *runbook) checkFailingOrders() {
	if r.seekingPass() {
		return
	}
	for _, order := range r.brief.failingOrders() {
		r.search(func() { r.replay(order) })
	}
}

func (r *runbook) replay(order failingOrder) {
	c := order.conditions
	c.Watch = true
	timeIsUp := r.startShare(searchingShare)

	var tally Tally
	last := notRun
	r.trials.repeat("replaying "+order.description, c, &tally, replayRuns, func(observed Observation) bool {
		last = observed
		return observed.failed() || timeIsUp()
	})
	r.logOrder("Replaying %s (%s): %s.", order.description, order.conditions, tally)
	if last.failed() {
		r.suite.learn(last)
		r.findCulprits(OrderDependence, order.conditions, last)
	}
}

// checkAfterAllOthers runs the subject last, with the others in their usual order and then in reverse. Every polluter
// comes before it in both, and a test that happens to clean up after one can hide it in only one of them.
func (r *runbook) checkAfterAllOthers() {
	for _, order := range r.bothWays(r.suite.others) {
		r.search(func() { r.tryAfter(order) })
	}
}

// bothWays returns orders of some tests to run before the subject: as they are, and, if that is another, reversed.
func (r *runbook) bothWays(tests []Ref) [][]Ref {
	if len(tests) == 0 {
		return nil
	}
	forward := r.nearestLast(tests)
	backward := slices.Clone(tests)
	slices.Reverse(backward)
	backward = r.nearestLast(backward)
	if slices.EqualFunc(forward, backward, Ref.Is) {
		return [][]Ref{forward}
	}
	return [][]Ref{forward, backward}
}

// tryAfter runs the subject once after some tests. The note says so only if the runner did put them first.
func (r *runbook) tryAfter(tests []Ref) {
	if slices.EqualFunc(tests, r.suite.usual.Earlier, Ref.Is) {
		return
	}
	c := after(tests, "")
	c.Watch = true
	observed := r.trials.look("after the other tests", c)
	r.suite.learn(observed)

	if observed.ran() && len(observed.Later) == 0 && len(observed.Earlier) > 0 {
		last := observed.Earlier[len(observed.Earlier)-1]
		r.logOrder("It %s when it ran last of %d, just after %s.", observed.verb(), len(observed.Earlier)+1, last.name())
	}
	if r.isSought(observed) {
		r.findCulprits(OrderDependence, after(tests, ""), observed)
	}
}

// checkSuspects runs the subject right after the likeliest of the tests that were seen to change shared state.
func (r *runbook) checkSuspects() {
	suspects := r.suspectsAmong(r.suite.others, r.brief.Failures)
	r.tryPairs(suspects[:min(len(suspects), mostSuspects)], "that change shared state")
}

// checkLoading runs the subject first, with the other files loaded that change shared state as they load. Some runners
// load all files before any test runs, so in every other order a test that cleans up may hide what those do.
func (r *runbook) checkLoading() {
	var tests []Ref
	for _, scope := range r.suite.changedByLoading() {
		i := slices.IndexFunc(r.suite.others, func(test Ref) bool { return test.Scope == scope })
		if i >= 0 && scope != r.brief.Test.Scope {
			tests = append(tests, r.suite.others[i])
		}
	}
	if len(tests) == 0 {
		return
	}

	first := Conditions{After: tests, Workers: 1}
	observed := r.trials.look("before the other tests", first)
	if observed.ran() && len(observed.Earlier) == 0 {
		r.logOrder("It %s when it ran first, with the files loaded that change shared state.", observed.verb())
	}
	if r.isSought(observed) {
		r.findCulprits(OrderDependence, first, observed)
	}
}

// checkPairs runs the subject right after each other test in turn, where no third one can clean up between them.
func (r *runbook) checkPairs() {
	nearestFirst := r.nearestLast(r.suite.others)
	slices.Reverse(nearestFirst)
	r.tryPairs(slices.Concat(r.suspectsAmong(r.suite.others, r.brief.Failures), nearestFirst), "besides")
}

// tryPairs runs the subject after each of some tests that it has not yet followed, until there is a finding.
func (r *runbook) tryPairs(tests []Ref, which string) {
	var tally Tally
	inOrder := 0
	timeIsUp := r.startShare(searchingShare)
	for _, test := range tests {
		if !r.suite.paired.add(test) {
			continue
		}
		pair := after([]Ref{test}, "")
		observed := r.trials.once("after one test at a time", pair, &tally)
		if r.isSought(observed) {
			r.findCulprits(OrderDependence, pair, observed)
		} else if containsAll(observed.Earlier, pair.Before) {
			inOrder++
		}
		if !r.unexplained() || timeIsUp() {
			break
		}
	}
	if inOrder > 0 && r.unexplained() {
		r.logOrder("Nothing changed when it ran right after each of %d tests %s.", inOrder, which)
	}
}

// checkShuffles runs the suite once with each of a series of seeds, until one of those orders leads to a finding.
func (r *runbook) checkShuffles() {
	seeds := r.brief.Shuffles
	if r.seekingPass() {
		seeds = min(seeds, mostShufflesForPass)
	}
	if r.suite.isSlow || len(r.suite.others) == 0 {
		return
	}

	var tally Tally
	var moved movement
	timeIsUp := r.startShare(searchingShare)
	for seed := 1; seed <= seeds && r.unexplained() && !timeIsUp(); seed++ {
		shuffled := Conditions{Suite: true, Seed: strconv.Itoa(seed), Workers: 1}
		observed := r.trials.once("other orders", shuffled, &tally)
		if observed.ran() {
			moved.note(r.brief.Test, r.suite.usual, observed.Company)
		}
		if r.isSought(observed) {
			r.findCulprits(OrderDependence, shuffled, observed)
		}
	}

	switch {
	case moved.neighbours || moved.anything && !moved.hasNeighbours:
		r.logOrder("In shuffled orders it failed %d of %d.", tally.Failed, tally.Runs)
	case moved.anything:
		r.logOrder("With its files or classes in other orders it failed %d of %d. The tests within its own did not move.",
			tally.Failed, tally.Runs)
	}
}

// A movement says what a runner's shuffles have really moved.
type movement struct {
	anything bool
	// neighbours means that tests of the subject's own file or class moved, and hasNeighbours that there are any.
	neighbours, hasNeighbours bool
}

// note compares the order of one shuffle with the usual order.
func (m *movement) note(subject Ref, usual, shuffled Company) {
	sequence := func(c Company) []Ref { return slices.Concat(c.Earlier, []Ref{subject}, c.Later) }
	isFar := func(test Ref) bool { return test.Scope != subject.Scope }
	m.anything = m.anything || !slices.EqualFunc(sequence(usual), sequence(shuffled), Ref.Is)

	usualNeighbours := slices.DeleteFunc(sequence(usual), isFar)
	shuffledNeighbours := slices.DeleteFunc(sequence(shuffled), isFar)
	m.hasNeighbours = len(usualNeighbours) > 1
	m.neighbours = m.neighbours || !slices.EqualFunc(usualNeighbours, shuffledNeighbours, Ref.Is)
}
