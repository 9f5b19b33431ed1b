package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

const (
	// Conditions that cost a whole suite each are tried once for every runsAlonePerSuiteRun runs alone,
	// but at least fewestSuiteRuns times and at most mostSuiteRuns times.
	runsAlonePerSuiteRun = 10
	fewestSuiteRuns      = 3
	mostSuiteRuns        = 20

	// replayRuns is how often to try conditions that should make the subject fail at once, if they are the cause.
	replayRuns = 3

	// selfPollutionRate is the failure rate above which a test that runs twice is taken to pollute itself.
	// Two chances at a race would only double a low rate.
	selfPollutionRate = 0.5

	// mostShufflesForPass is the most orders to try in search of a pass. It can be low, since any test that the
	// subject needs comes before it in half of all orders.
	mostShufflesForPass = 6
)

// suiteRuns returns how often to try conditions that cost a whole suite each.
func (r *runbook) suiteRuns() int {
	if r.seekingPass() {
		return fewestSuiteRuns
	}
	return min(max(r.brief.Repeat/runsAlonePerSuiteRun, fewestSuiteRuns), mostSuiteRuns)
}

// logOrder adds a sentence to the note's account of the checks of order. A check that was cut short adds none.
func (r *runbook) logOrder(format string, args ...any) {
	if !r.trials.stopped() {
		r.note.SeedReplay = append(r.note.SeedReplay, fmt.Sprintf(format, args...))
	}
}

// checkSuite repeats the subject in its suite's usual order.
func (r *runbook) checkSuite() {
	compared := r.compareWithAlone("2/5, in its suite", inSuite, r.suiteRuns())
	r.note.InSuite = compared.tally
	if compared.differs {
		r.findCulprits(StateLeakage, inSuite, compared.example.Company)
	}
}

// checkTwice finds out whether the subject is its own polluter. Many tests cannot run twice in one process and never
// have to, so this check is only for a command that repeats its tests.
func (r *runbook) checkTwice() {
	compared := r.compareWithAlone("3/5, twice in one process", twice, replayRuns)
	r.logOrder("Twice in one process: %s.", compared.tally)
	if compared.differs && compared.tally.Rate > selfPollutionRate {
		r.addFinding(Finding{
			Class:      StateLeakage,
			Conditions: twice,
			Baseline:   compared.tally,
			Summary:    "It fails when it runs twice in one process, so it is its own polluter.",
		})
	}
}

// checkOrders replays the orders in which the subject is known to have failed, and then tries shuffled ones.
func (r *runbook) checkOrders() {
	found := false
	if !r.seekingPass() {
		found = slices.ContainsFunc(r.brief.failingOrders(), r.replay)
	}
	if !found {
		r.checkShuffles()
	}
}

// A failingOrder is an order of tests in which the subject is known to have failed.
type failingOrder struct {
	description string
	conditions  Conditions
}

// failingOrders returns the orders that the last note and the history know of, cheapest to replay first.
func (b *Brief) failingOrders() []failingOrder {
	var orders []failingOrder
	for _, finding := range b.earlierFindings() {
		if len(finding.Conditions.Before) > 0 {
			orders = append(orders, failingOrder{description: "the last note's order", conditions: finding.Conditions})
		}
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

// replay tries an order in which the subject failed before, and reports whether that led to a finding.
func (r *runbook) replay(order failingOrder) bool {
	compared := r.compareWithAlone("3/5, replaying "+order.description, order.conditions, replayRuns)
	r.logOrder("Replaying %s (%s): %s.", order.description, order.conditions, compared.tally)
	if !compared.differs {
		return false
	}
	return r.findCulprits(OrderDependence, order.conditions, compared.example.Company)
}

// checkShuffles runs the suite once with each of a series of seeds, until one of those orders leads to a finding.
func (r *runbook) checkShuffles() {
	seeds := r.brief.Shuffles
	if r.seekingPass() {
		seeds = min(seeds, mostShufflesForPass)
	}

	var tally Tally
	timeIsUp := r.startTimeShare()
	for seed := 1; seed <= seeds && !r.trials.stopped() && !timeIsUp(); seed++ {
		shuffled := Conditions{Suite: true, Seed: strconv.Itoa(seed), Workers: 1}
		observed := r.trials.once("3/5, shuffled", shuffled, &tally)
		if r.isSought(observed) && r.findCulprits(OrderDependence, shuffled, observed.Company) {
			break
		}
	}

	// Each order was a whole trial, so the count is worth giving even if the triage was cut short.
	if tally.Runs > 0 {
		summary := fmt.Sprintf("In shuffled orders it failed %d of %d.", tally.Failed, tally.Runs)
		r.note.SeedReplay = append(r.note.SeedReplay, summary)
	}
}

// findCulprits looks for the tests behind the outcome that was seen under some conditions, among the company that the
// subject had there. It reports whether it made a finding, which may be one that blames no test in particular.
func (r *runbook) findCulprits(class Class, seen Conditions, company Company) bool {
	for _, suspects := range r.suspectSets(seen, company) {
		if !suspects.listsOthers() {
			continue
		}
		compared := r.compareWithAlone("3/5, with the tests around it", suspects, r.suiteRuns())
		if compared.differs && r.bisect(class, suspects, compared.tally) {
			return true
		}
	}

	// Chance may have led here, so the conditions are tried afresh before they are blamed as a whole.
	compared := r.compareWithAlone("3/5, once more", seen, r.suiteRuns())
	if !compared.differs {
		return false
	}
	r.logOrder("No set of up to %d tests accounts for it.", mostPolluters)
	r.addOrderFinding(class, seen, compared.tally, nil)
	return true
}

// suspectSets returns the sets of tests that may be behind an outcome, smallest first: the last note's culprits,
// the tests that ran before the subject, and all the tests that ran around it.
func (r *runbook) suspectSets(seen Conditions, company Company) []Conditions {
	var sets []Conditions
	for _, finding := range r.brief.earlierFindings() {
		if len(finding.Culprits) > 0 && containsAll(company.Earlier, finding.Culprits) {
			sets = append(sets, after(finding.Culprits, seen.Seed))
		}
	}

	sets = append(sets, after(company.Earlier, seen.Seed))

	// A test that runs at the same time as the subject can disturb it too.
	if len(company.Beside) > 0 || len(company.Later) > 0 {
		sets = append(sets, Conditions{
			Before:  slices.Concat(company.Beside, company.Earlier),
			After:   company.Later,
			Seed:    seen.Seed,
			Workers: seen.Workers,
		})
	}
	return sets
}

// addOrderFinding adds the finding that other tests change the subject's outcome, as a tally under conditions shows.
func (r *runbook) addOrderFinding(class Class, c Conditions, tally Tally, culprits []Ref) {
	counts := fmt.Sprintf("It failed %d of %d runs %s, and %d of %d alone.",
		tally.Failed, tally.Runs, c, r.note.Alone.Failed, r.note.Alone.Runs)
	if !r.seekingPass() {
		r.addFinding(Finding{Class: class, Culprits: culprits, Conditions: c, Baseline: tally, Summary: counts})
		return
	}

	// A finding holds the conditions under which the subject fails. One that needs other tests fails alone.
	r.addFinding(Finding{
		Class:      OrderDependence,
		Culprits:   culprits,
		Needs:      true,
		Conditions: alone,
		Baseline:   r.note.Alone,
		Summary:    "It needs " + cmp.Or(joinNames(culprits), "other tests") + " to run first. " + counts,
	})
}
