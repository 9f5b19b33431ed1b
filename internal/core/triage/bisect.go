package triage

const (
	// mostCulpritSets is the most separate sets of culprits that one bisection looks for.
	mostCulpritSets = 3
	// mostFalseLeads is how many searches may end in a set that is not confirmed, until a bisection gives up.
	mostFalseLeads = 3

	// certainRate is expected of an outcome that has come every time so far. It lets one trial decide each step.
	certainRate = 0.99
	// cautiousRate is the highest rate that is expected where one trial must not decide.
	cautiousRate = 0.8
	// doubtDiscount is the factor by which an expected rate that is in doubt is lowered.
	doubtDiscount = 0.6
)

// bisect narrows a set of suspects down to the culprits, and reports whether it made a finding. The tally is how the
// subject did with all the suspects. Each answer is confirmed both ways: the culprits are enough, and the other
// suspects without them are not. If the others are enough too, the search goes on among them.
func (r *runbook) bisect(class Class, suspects Conditions, tally Tally) bool {
	rate := rateToExpect(r.countSought(tally))
	setsFound := 0
	falseLeads := 0

	for setsFound < mostCulpritSets && falseLeads < mostFalseLeads && !r.trials.stopped() {
		rest, confirmed := r.isolateCulprits(class, suspects, rate)
		if !confirmed {
			falseLeads++
			rate = lowered(rate)
			continue
		}
		setsFound++

		if r.seekingPass() {
			break // The subject is already known to fail without the tests that it needs.
		}
		moreCulprits := rest.listsOthers() && r.probe("3/5, confirming without them", rest, min(rate, cautiousRate))
		if !moreCulprits {
			r.logOrder("Without that, it passed among the rest.")
			break
		}
		suspects = rest
	}
	return setsFound > 0
}

// rateToExpect returns the rate at which the culprits should give the outcome that a tally counts. It errs on the low
// side, by one more run that did not. An outcome that came every time is taken to be certain, until that misleads.
func rateToExpect(sought Tally) float64 {
	if sought.Failed == sought.Runs {
		return certainRate
	}
	return float64(sought.Failed) / float64(sought.Runs+1)
}

// lowered returns the rate to expect in place of one that may be too high. It makes each probe take more trials.
func lowered(rate float64) float64 {
	return min(rate, cautiousRate) * doubtDiscount
}

// isolateCulprits searches the suspects for one smallest set of culprits. If fresh trials confirm that set,
// it adds a finding, and returns the conditions with the suspects that remain.
func (r *runbook) isolateCulprits(class Class, suspects Conditions, rate float64) (rest Conditions, confirmed bool) {
	ranked := rankSuspects(suspects)
	reproducesAt := func(rate float64) func(ranks []int) bool {
		return func(ranks []int) bool {
			picked, _ := ranked.split(ranks)
			return r.probe("3/5, bisecting", picked, rate)
		}
	}

	runsBefore := r.trials.runs
	culpritRanks := minimize(ranked.count(), reproducesAt(rate))
	// If the expected rate was too high, a few lucky trials can have let an innocent test in beside the culprit.
	// Confirming the set would not show that, so each of several culprits must prove needed at a lower rate too.
	culpritRanks = dropInnocent(culpritRanks, reproducesAt(lowered(rate)))
	r.note.BisectionRuns += r.trials.runs - runsBefore
	if culpritRanks == nil {
		return Conditions{}, false
	}

	withCulprits, rest := ranked.split(culpritRanks)
	compared := r.compareWithAlone("3/5, confirming", withCulprits, r.suiteRuns())
	if !compared.differs {
		return Conditions{}, false
	}

	culprits := withCulprits.others()
	searchRuns := r.trials.runs - runsBefore - compared.tally.Runs
	r.addOrderFinding(class, withCulprits, compared.tally, culprits)
	r.logOrder("Bisecting %d tests took %d runs, and left %s.", ranked.count(), searchRuns, joinNames(culprits))
	return rest, true
}

// rankedSuspects numbers the tests that some conditions run around the subject. The nearer a test runs to the subject,
// the likelier it is to be the culprit, and the lower is its rank.
type rankedSuspects struct {
	conditions Conditions
	// rankBefore and rankAfter hold the rank of each test in conditions.Before and conditions.After.
	rankBefore, rankAfter []int
}

// rankSuspects ranks the tests outward from the subject, taking one from before it and one from after it in turn.
func rankSuspects(c Conditions) rankedSuspects {
	ranked := rankedSuspects{conditions: c, rankBefore: make([]int, len(c.Before)), rankAfter: make([]int, len(c.After))}
	rank := 0
	for distance := range max(len(c.Before), len(c.After)) {
		if distance < len(c.Before) {
			ranked.rankBefore[len(c.Before)-1-distance] = rank
			rank++
		}
		if distance < len(c.After) {
			ranked.rankAfter[distance] = rank
			rank++
		}
	}
	return ranked
}

func (s rankedSuspects) count() int {
	return len(s.rankBefore) + len(s.rankAfter)
}

// split returns the conditions with only the tests of some ranks, and the conditions with only the other tests.
// Both keep the order in which the tests ran.
func (s rankedSuspects) split(ranks []int) (picked, rest Conditions) {
	isPicked := make([]bool, s.count())
	for _, rank := range ranks {
		isPicked[rank] = true
	}
	partition := func(tests []Ref, rankOf []int) (in, out []Ref) {
		for i, test := range tests {
			if isPicked[rankOf[i]] {
				in = append(in, test)
			} else {
				out = append(out, test)
			}
		}
		return in, out
	}

	picked = s.conditions
	rest = s.conditions
	picked.Before, rest.Before = partition(s.conditions.Before, s.rankBefore)
	picked.After, rest.After = partition(s.conditions.After, s.rankAfter)
	return picked, rest
}
