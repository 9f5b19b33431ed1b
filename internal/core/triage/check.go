package triage

import (
	"slices"
	"strconv"
	"strings"
)

// mostSeeds is how many seeds a check tries, in search of one that runs the polluters before the subject again.
const mostSeeds = 50

// A checkPlan says how to make one Check of a fix.
type checkPlan struct {
	conditions Conditions
	// baseline is how the subject did under the conditions before the fix, if that is known.
	baseline Tally
	// runs is how many clean runs the check needs.
	runs int
	// polluters are the tests that made the subject fail. A pass without them proves nothing.
	polluters []Ref
	// failedCases are the subject's own cases that failed in triage, which a fix may not skip.
	failedCases []string
	// shuffled gives each run another seed.
	shuffled bool
	// source, if set, is a source of chance for which each run gets another seed.
	source Lever
	// seedsSkipped is how many seeds of the source earlier checks have used.
	seedsSkipped int
}

// describe says in words how the plan runs the subject.
func (p checkPlan) describe() string {
	if p.source != "" {
		return p.conditions.String() + ", with one seed of " + p.source.describe() + " after another"
	}
	return p.conditions.String()
}

func (p checkPlan) runsTwice() bool {
	return p.conditions.Twice
}

// A trialReading is what one trial says about a fix.
type trialReading struct {
	// trouble says why the trial counts against the fix though the subject did not fail. It is "" for a real failure.
	trouble string
	// polluterGone means that the subject passed, but a polluter did not run. It may have been renamed.
	polluterGone bool
	// wrongOrder means that the subject passed, but ran before a test that it was meant to follow.
	// Once a test is added, moved or renamed, the same seed gives another order.
	wrongOrder bool
}

// runCheck makes one check. If the check fails though the subject did not, trouble says why.
// Where the planned order of tests can no longer be had, the check starts again with another seed, or with shuffles.
func (t *trialRunner) runCheck(plan checkPlan) (check Check, trouble string) {
	check = Check{Conditions: plan.describe(), Baseline: plan.baseline}
	seedsTried := 0

	for check.Runs < plan.runs && check.Failed == 0 && !t.stopped() {
		last := t.runWhileClean(plan, &check)
		trouble = last.trouble

		outOfSeeds := last.wrongOrder && seedsTried == mostSeeds
		switch {
		case last.polluterGone || outOfSeeds:
			lostOrder := Conditions{Before: plan.conditions.Before, After: plan.conditions.After}
			plan = plan.inShuffledOrders()
			check.Conditions = "in shuffled orders, since it can no longer be run " + lostOrder.String()
			check.Tally = Tally{}
		case last.wrongOrder:
			seedsTried++
			plan.conditions.Seed = strconv.Itoa(seedsTried)
			check.Conditions = plan.conditions.String()
			check.Tally = Tally{}
		}
	}

	if check.Failed == 0 {
		check.RulesOut = RuledOutBy(check.Runs)
	}
	return check, trouble
}

// runWhileClean adds trials to a check for as long as they are passes that count, and returns the reading of the last.
// Where the next trial needs another seed, it makes only one.
func (t *trialRunner) runWhileClean(plan checkPlan, check *Check) (last trialReading) {
	conditions := plan.conditions
	if plan.shuffled {
		conditions.Seed = strconv.Itoa(check.Runs + 1)
	}
	if plan.source != "" {
		conditions.Seeds = Seeds{plan.source: firstSeed + plan.seedsSkipped + check.Runs}
	}

	t.repeat("verifying "+check.Conditions, conditions, &check.Tally, plan.runs, func(observed Observation) bool {
		last = plan.read(observed)
		if !observed.ran() {
			check.add(true) // The tally has left this trial out, and here it counts as a failure.
		} else if last.trouble != "" {
			check.Tally = NewTally(check.Runs, 1) // The tally has counted this trial as a pass, which it is not.
		}
		return check.Failed > 0 || last.polluterGone || last.wrongOrder || plan.shuffled || plan.source != ""
	})
	return last
}

// read says what a trial means for the fix. A subject that did not run, or that ran with trouble around it,
// has not been shown to pass.
func (p checkPlan) read(observed Observation) trialReading {
	if !observed.ran() {
		return trialReading{trouble: NeverRan{Trouble: observed.Trouble}.Error()}
	}
	if observed.failed() {
		return trialReading{}
	}
	if p.conditions.Twice && len(observed.Rounds) == 1 {
		return trialReading{trouble: "it did not run a second time in its process"}
	}
	if skipped := p.casesNowSkipped(observed); len(skipped) > 0 {
		return trialReading{trouble: "what failed in triage is now skipped: " + strings.Join(skipped, ", ")}
	}
	// In a whole suite, trouble may well come from a test that has nothing to do with the subject.
	if observed.Trouble != "" && !p.conditions.Suite {
		return trialReading{trouble: observed.Trouble}
	}

	othersThatRan := slices.Concat(observed.Earlier, observed.Beside, observed.Later)
	return trialReading{
		polluterGone: !containsAll(othersThatRan, p.polluters),
		wrongOrder:   p.needsItsOrder() && containsAny(observed.Later, p.conditions.Before),
	}
}

// casesNowSkipped returns the subject's cases that failed in triage, and that a trial has skipped.
func (p checkPlan) casesNowSkipped(observed Observation) []string {
	var skipped []string
	for _, name := range p.failedCases {
		if slices.Contains(observed.SkippedCases, name) {
			skipped = append(skipped, name)
		}
	}
	return skipped
}

// needsItsOrder reports whether the plan repeats a failure that was measured with its tests in one fixed order,
// all before the subject. Tests that ran at the same time as the subject have no such order.
func (p checkPlan) needsItsOrder() bool {
	orderIsFixed := p.conditions.Seed != "" || p.conditions.Workers == 1
	return p.baseline.Runs > 0 && len(p.conditions.After) == 0 && orderIsFixed
}

// inShuffledOrders returns the plan that takes this one's place when its polluters can no longer be run before the
// subject. They may still pollute under another name. With n polluters, one shuffled order in n+1 runs them all
// before the subject, so the failure rate to rule out is lower by that factor.
func (p checkPlan) inShuffledOrders() checkPlan {
	rateWhenShuffled := p.baseline.Low / float64(len(p.polluters)+1)
	p.runs = max(p.runs, RunsFor(rateWhenShuffled))
	p.shuffled = true
	p.polluters = nil
	p.conditions.Suite = true
	p.conditions.Before = nil
	p.conditions.After = nil
	return p
}
