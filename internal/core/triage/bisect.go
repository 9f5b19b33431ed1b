package triage

import (
	"cmp"
	"slices"
)

const (
	// mostFalseLeads is how many searches may end in a set that is not confirmed, until a bisection gives up.
	mostFalseLeads = 3

	// certainRate is expected of an outcome that has come every time so far. It lets one trial decide each step.
	certainRate = 0.99
	// cautiousRate is the highest rate that is expected where one trial must not decide.
	cautiousRate = 0.8
	// doubtDiscount is the factor by which an expected rate that is in doubt is lowered.
	doubtDiscount = 0.6
)

// bisect narrows some suspects down to the culprits, and reports whether it made a finding.
// The tally is how the subject did with all the suspects.
func (r *runbook) bisect(class Class, suspects rankedSuspects, tally Tally) bool {
	rate := rateToExpect(r.countSought(tally))
	for range mostFalseLeads {
		if r.isolateCulprits(class, suspects, rate) {
			return true
		}
		if r.surprised() || r.trials.stopped() {
			break
		}
		rate = lowered(rate)
	}
	return false
}

// rateToExpect returns the rate at which the culprits should give the outcome that a tally counts. It errs on the low
// side, by one more run that did not. An outcome that came every time is taken to be certain, until that misleads.
func rateToExpect(sought Tally) float64 {
	if sought.isCertain() {
		return certainRate
	}
	return float64(sought.Failed) / float64(sought.Runs+1)
}

// lowered returns the rate to expect in place of one that may be too high. It makes each probe take more trials.
func lowered(rate float64) float64 {
	return min(rate, cautiousRate) * doubtDiscount
}

// isolateCulprits searches the suspects for one smallest set of culprits.
// If fresh trials confirm that set, it adds a finding and returns true.
func (r *runbook) isolateCulprits(class Class, suspects rankedSuspects, rate float64) bool {
	reproducesAt := func(rate float64) func(ranks []int) bool {
		return func(ranks []int) bool { return r.probe("bisecting", suspects.pick(ranks), rate) }
	}

	runsBefore := r.trials.runs
	culpritRanks := minimize(suspects.count(), reproducesAt(rate))
	// If the expected rate was too high, a few lucky trials can have let an innocent test in beside the culprit.
	// Confirming the set would not show that, so each of several culprits must prove needed at a lower rate too.
	culpritRanks = dropInnocent(culpritRanks, reproducesAt(lowered(rate)))
	searchRuns := r.trials.runs - runsBefore
	r.note.BisectionRuns += searchRuns
	if culpritRanks == nil {
		return false
	}

	withCulprits := suspects.pick(culpritRanks)
	withCulprits.Watch = true
	var compared comparison
	if rate == certainRate {
		compared = r.confirm("confirming", withCulprits)
	} else {
		compared = r.compareWithAlone("confirming", withCulprits, r.suiteRuns())
	}
	if !compared.differs {
		return false
	}

	culprits := withCulprits.others()
	r.addOrderFinding(class, withCulprits, compared, culprits)
	if searchRuns > 0 {
		r.logOrder("Bisecting %d tests took %d runs, and left %s.", suspects.count(), searchRuns, joinNames(culprits))
	}
	return true
}

// rankedSuspects numbers the tests that some conditions run around the subject.
// The likelier a test is to be the culprit, the lower is its rank.
type rankedSuspects struct {
	conditions Conditions
	// positions holds, by rank, the position of each test among all the others of the conditions.
	positions []int
}

// rankSuspects ranks the likeliest tests first. The rest follow outward from the subject, taking one from before it
// and one from after it in turn.
func rankSuspects(c Conditions, likeliest []Ref) rankedSuspects {
	var positions []int
	for distance := range max(len(c.Before), len(c.After)) {
		if distance < len(c.Before) {
			positions = append(positions, len(c.Before)-1-distance)
		}
		if distance < len(c.After) {
			positions = append(positions, len(c.Before)+distance)
		}
	}

	head := map[refKey]int{}
	for i, test := range likeliest {
		head[test.key()] = len(likeliest) - i
	}
	others := c.others()
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(head[others[b].key()], head[others[a].key()]) })
	return rankedSuspects{conditions: c, positions: positions}
}

func (s rankedSuspects) count() int {
	return len(s.positions)
}

// pick returns the conditions with only the tests of some ranks, in the order in which they ran.
func (s rankedSuspects) pick(ranks []int) Conditions {
	var positions []int
	for _, rank := range ranks {
		positions = append(positions, s.positions[rank])
	}
	slices.Sort(positions)

	picked := s.conditions
	picked.Before, picked.After = nil, nil
	for _, position := range positions {
		if before := len(s.conditions.Before); position < before {
			picked.Before = append(picked.Before, s.conditions.Before[position])
		} else {
			picked.After = append(picked.After, s.conditions.After[position-before])
		}
	}
	return picked
}
