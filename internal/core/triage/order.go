package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// suiteRuns returns how often to try conditions that cost a whole suite each.
func (r *runbook) suiteRuns() int {
	if r.seeking == result.Passed {
		return 3
	}
	return min(max(r.plan.Repeat/10, 3), 20)
}

func (r *runbook) say(format string, args ...any) {
	if r.live() {
		r.SeedReplay = append(r.SeedReplay, fmt.Sprintf(format, args...))
	}
}

// checkSuite repeats the test in its suite's usual order.
func (r *runbook) checkSuite() {
	usual := Conditions{Suite: true}
	k := r.contrast("2/5, in its suite", usual, r.suiteRuns())
	if r.InSuite = k.Tally; k.differs {
		r.pursue(StateLeakage, usual, k.example.Company)
	}
}

// checkTwice looks for a test that is its own polluter. Many cannot run twice and never have to, so it is only for a command that repeats them.
func (r *runbook) checkTwice() {
	k := r.contrast("3/5, twice in one process", twice, 3)
	r.say("Twice in one process: %s.", k.Tally)
	if k.differs && k.Rate > 0.5 { // two chances at a race would only double a low rate
		r.Findings = append(r.Findings, Finding{
			Class: StateLeakage, Conditions: twice, Baseline: k.Tally, Summary: "It fails when it runs twice in one process, so it is its own polluter.",
		})
	}
}

// checkOrders replays the orders in which the test is known to have failed, and then tries others.
func (r *runbook) checkOrders() {
	replay := func(what string, c Conditions) bool {
		k := r.contrast("3/5, replaying "+what, c, 3)
		r.say("Replaying %s (%s): %s.", what, c, k.Tally)
		return k.differs && r.pursue(OrderDependence, c, k.example.Company)
	}
	if r.seeking == result.Failed {
		for _, f := range cmp.Or(r.plan.Earlier, &Note{}).Findings {
			if len(f.Conditions.Before) > 0 && replay("the last note's order", f.Conditions) {
				return
			}
		}
		s := r.plan.Sightings
		if len(s.Company.Earlier) > 0 && replay("the failing run's order", Conditions{Before: s.Company.Earlier, Seed: s.Seed, Workers: 1}) {
			return
		}
		if (s.Seed != "" || s.Workers > 1) && replay("the failing run's seed and workers", Conditions{Suite: true, Seed: s.Seed, Workers: s.Workers}) {
			return
		}
	}
	r.shuffle()
}

func (r *runbook) shuffle() {
	var t Tally
	most, over := r.plan.Shuffles, r.share()
	if r.seeking == result.Passed { // any test that it needs comes before it in half of all orders
		most = min(most, 6)
	}
	for seed := 1; seed <= most && r.live() && !over(); seed++ {
		c, shown := Conditions{Suite: true, Seed: strconv.Itoa(seed), Workers: 1}, Observation{Outcome: result.Skipped}
		r.repeat("3/5, shuffled", c, &t, t.Runs+1, func(o Observation) bool { shown = o; return true })
		if r.found(shown) && r.pursue(OrderDependence, c, shown.Company) {
			break
		}
	}
	if t.Runs > 0 {
		r.SeedReplay = append(r.SeedReplay, fmt.Sprintf("In shuffled orders it failed %d of %d.", t.Failed, t.Runs))
	}
}

// pursue looks for the tests behind an outcome that some conditions gave, and reports whether it made a finding.
func (r *runbook) pursue(class Class, seen Conditions, company Company) bool {
	var suspects []Conditions
	for _, f := range cmp.Or(r.plan.Earlier, &Note{}).Findings {
		if len(f.Culprits) > 0 && !slices.ContainsFunc(f.Culprits, func(c Ref) bool { return !slices.ContainsFunc(company.Earlier, c.Is) }) {
			suspects = append(suspects, Conditions{Before: f.Culprits, Seed: seen.Seed, Workers: 1})
		}
	}
	suspects = append(suspects, Conditions{Before: company.Earlier, Seed: seen.Seed, Workers: 1})
	if len(company.Beside)+len(company.Later) > 0 { // a test that runs at the same time can do it too
		suspects = append(suspects, Conditions{Before: slices.Concat(company.Beside, company.Earlier), After: company.Later, Seed: seen.Seed, Workers: seen.Workers})
	}
	for _, c := range suspects {
		if len(c.Before)+len(c.After) == 0 {
			continue
		}
		if k := r.contrast("3/5, with the tests around it", c, r.suiteRuns()); k.differs && r.bisect(class, c, k.Tally) {
			return true
		}
	}
	k := r.contrast("3/5, once more", seen, r.suiteRuns()) // afresh, since chance may have led here
	if k.differs {
		r.say("No set of up to %d tests accounts for it.", mostPolluters)
		r.note(class, seen, k.Tally, nil)
	}
	return k.differs
}

// note adds a finding that the subject's outcome changes under some conditions.
func (r *runbook) note(class Class, c Conditions, t Tally, culprits []Ref) {
	f := Finding{Class: class, Culprits: culprits, Conditions: c, Baseline: t}
	f.Summary = fmt.Sprintf("It failed %d of %d runs %s, and %d of %d alone.", t.Failed, t.Runs, c, r.Alone.Failed, r.Alone.Runs)
	if r.seeking == result.Passed {
		f.Class, f.Needs, f.Conditions, f.Baseline = OrderDependence, true, alone, r.Alone
		f.Summary = "It needs " + cmp.Or(strings.Join(names(culprits), " and "), "other tests") + " to run first. " + f.Summary
	}
	r.Findings = append(r.Findings, f)
}
