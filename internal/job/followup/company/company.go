// Package company decides how a failed test is run again among the tests that shared its process, and what those
// reruns prove. A pass in isolation proves nothing, since a change may break a test only in its suite. It does no I/O.
package company

import (
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A usualCompany is the tests that may have had a hand in a test's failure.
type usualCompany struct {
	subject *result.Result
	// earlier ran before the subject in its process, in this order, and beside at the same time as it.
	earlier, beside []*result.Result
	// loaders has one test of each other file that the process had loaded, since loading a file may do harm too.
	loaders []*result.Result
	// leadUp has the earlier tests, and between them those that skipped. A test may do its harm and then skip or xfail.
	leadUp []*result.Result
	// hasStrangers means that tests ran in other processes too, which can reach the subject through files.
	hasStrangers bool
	// seed is the one that shuffled the tests, if any did.
	seed string
	// isUnknown means that the runner gave no order, so that all the other tests count as beside the subject.
	isUnknown bool
}

// companyOf returns a test's company in a run.
func companyOf(subject *result.Result, run result.Report) usualCompany {
	var byTest result.Builder
	for _, r := range run.Results {
		if r.Label == subject.Label {
			byTest.Repeat(r)
		}
	}
	resultsOf := func(tests []triage.Ref) (results []*result.Result) {
		for _, test := range tests {
			if r := byTest.Find(test.Result().Test, test.Project); r != nil {
				results = append(results, r)
			}
		}
		return results
	}

	around, ordering := triage.CompanyOf(subject, orderingsUnder(subject.Label, run.Orderings))
	if ordering.Order == nil {
		return wholeSuite(subject, run)
	}

	c := usualCompany{subject: subject, earlier: resultsOf(around.Earlier), seed: ordering.Seed}
	c.leadUp = c.withSkipped(ordering, byTest.Results)
	c.hasStrangers = len(around.Beside) > 0 || len(run.Orderings) > 1
	for _, r := range resultsOf(around.Later) {
		if subject.Concurrent && r.Concurrent && r.Scope == subject.Scope {
			c.beside = append(c.beside, r)
		}
	}
	if ordering.LoadsAllFiles {
		c.loaders = c.quickestOfOtherFiles(ordering, byTest.Results)
	}
	return c
}

// wholeSuite returns the company that has all the tests of a run, in no known order.
func wholeSuite(subject *result.Result, run result.Report) usualCompany {
	others := slices.DeleteFunc(slices.Clone(run.Results), func(r *result.Result) bool {
		return r == subject || r.Label != subject.Label || r.Outcome == result.Skipped
	})
	return usualCompany{subject: subject, beside: others, isUnknown: true}
}

// withSkipped returns the earlier tests, with those that may have skipped before the subject in its process.
// An ordering may lack skipped tests, so each goes before the next of the earlier ones in the order of some results.
func (c usualCompany) withSkipped(ordering result.Ordering, results []*result.Result) []*result.Result {
	isEarlier := map[*result.Result]bool{}
	scopes := map[string]bool{c.subject.Scope: true}
	for _, r := range c.earlier {
		isEarlier[r] = true
		scopes[r.Scope] = true
	}

	skippedBefore := map[*result.Result][]*result.Result{}
	var skipped []*result.Result
	for _, r := range results {
		mayShareProcess := r.Project == c.subject.Project && (ordering.LoadsAllFiles || scopes[r.Scope])
		switch {
		case isEarlier[r] || r == c.subject:
			skippedBefore[r] = skipped
			skipped = nil
		case r.Outcome == result.Skipped && !r.Withheld && mayShareProcess && triage.IsSeparable(r, c.subject):
			skipped = append(skipped, r)
		}
	}

	var leadUp []*result.Result
	for _, r := range c.earlier {
		leadUp = append(leadUp, skippedBefore[r]...)
		leadUp = append(leadUp, r)
	}
	return append(leadUp, skippedBefore[c.subject]...)
}

// orderingsUnder returns the orderings of the executions that have a label.
func orderingsUnder(label string, orderings []result.Ordering) []result.Ordering {
	return slices.DeleteFunc(slices.Clone(orderings), func(ordering result.Ordering) bool {
		for _, order := range ordering.Order {
			if len(order) > 0 {
				return order[0].Label != label
			}
		}
		return true
	})
}

// quickestOfOtherFiles returns a test of each file that an ordering has and the company lacks, in the order of some results.
func (c usualCompany) quickestOfOtherFiles(ordering result.Ordering, results []*result.Result) []*result.Result {
	quickest := map[string]*result.Result{}
	for _, order := range ordering.Order {
		for _, r := range order {
			if known := quickest[r.Scope]; !r.Withheld && (known == nil || r.Duration() < known.Duration()) {
				quickest[r.Scope] = r
			}
		}
	}
	for _, r := range c.tests() {
		delete(quickest, r.Scope)
	}
	return slices.DeleteFunc(slices.Clone(results), func(r *result.Result) bool { return quickest[r.Scope] != r })
}

// tests returns all that a rerun runs, in order.
func (c usualCompany) tests() []*result.Result {
	return slices.Concat(c.leadUp, []*result.Result{c.subject}, c.beside, c.loaders)
}

// cost returns how long the tests of a rerun took the first time.
func (c usualCompany) cost() (total time.Duration) {
	for _, r := range c.tests() {
		total += r.Duration()
	}
	return total
}

// includes reports whether a rerun of this company also runs another subject after its own.
func (c usualCompany) includes(other usualCompany) bool {
	return slices.ContainsFunc(c.earlier, func(r *result.Result) bool {
		return r.Project == other.subject.Project && other.subject.Within(r.Test)
	})
}

// absentFrom returns a test that did not have its usual place in a rerun, or nil if all had.
func (c usualCompany) absentFrom(rerun result.Report, ran *result.Builder) *result.Result {
	for _, r := range slices.Concat(c.earlier, c.beside) {
		if again := ran.FindLike(r); again == nil || again.Outcome == result.Skipped {
			return r
		}
	}
	loaded := map[string]bool{}
	for _, r := range rerun.Results {
		loaded[r.Scope] = true
	}
	for _, r := range c.loaders {
		if !loaded[r.Scope] {
			return r
		}
	}
	if c.subject.Concurrent {
		return nil
	}

	around, _ := triage.CompanyOf(c.subject, orderingsUnder(c.subject.Label, rerun.Orderings))
	return c.outOfOrder(around.Earlier)
}

// outOfOrder returns the first of the earlier tests that some others lack, or have too early. Concurrent tests have no order.
func (c usualCompany) outOfOrder(others []triage.Ref) *result.Result {
	places := map[string]int{}
	for place, other := range others {
		places[other.Project+other.Result().ID()] = place
	}
	reached := 0
	for _, r := range c.earlier {
		place, isEarlier := places[r.Project+r.ID()]
		if !isEarlier || !r.Concurrent && place < reached {
			return r
		}
		if !r.Concurrent {
			reached = place
		}
	}
	return nil
}

// newlyFailed returns the tests of the company that passed the first time, and failed in a rerun.
// Such a test may have ended before it did its harm.
func (c usualCompany) newlyFailed(ran *result.Builder) []*result.Result {
	return slices.DeleteFunc(slices.Concat(c.earlier, c.beside), func(r *result.Result) bool {
		return r.Outcome == result.Failed || ran.FindLike(r).Outcome != result.Failed
	})
}
