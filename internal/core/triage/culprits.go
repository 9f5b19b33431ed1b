package triage

import (
	"cmp"
	"slices"
)

// findCulprits looks for the tests behind an outcome that one trial has shown. Most polluters do their harm every
// time, so it first lets one trial decide each step, and spends its runs on confirming the answer.
func (r *runbook) findCulprits(class Class, seen Conditions, observed Observation) {
	likeliest := r.suspectsAmong(observed.Earlier, observed.Failures)
	for _, suspects := range r.suspectSets(seen, observed.Company, likeliest) {
		isKnown := slices.EqualFunc(suspects.others(), seen.others(), Ref.Is) && !seen.Suite
		if !isKnown && !r.probe("with the tests around it", suspects, certainRate) {
			continue
		}
		if r.isolateCulprits(class, rankSuspects(suspects, likeliest), certainRate) {
			r.studyCulprits()
			return
		}
		if r.surprised() {
			return
		}
	}

	// Chance may have led here, so the conditions are tried afresh before anything is blamed.
	compared := r.compareWithAlone("once more", seen, r.suiteRuns())
	if class == StateLeakage {
		r.note.InSuite = r.note.InSuite.plus(compared.tally)
	}
	if compared.differs {
		r.findUncertainCulprits(class, seen, compared)
	}
}

// findUncertainCulprits looks for the tests behind a difference that a comparison has shown, and repeats each step as
// often as its rate calls for. It always makes a finding, which may be one that blames no test in particular.
func (r *runbook) findUncertainCulprits(class Class, seen Conditions, compared comparison) {
	likeliest := r.suspectsAmong(compared.example.Earlier, compared.example.Failures)
	for _, suspects := range r.suspectSets(seen, compared.example.Company, likeliest) {
		withSuspects := r.compareWithAlone("with the tests around it", suspects, r.suiteRuns())
		if withSuspects.differs && r.bisect(class, rankSuspects(suspects, likeliest), withSuspects.tally) {
			r.studyCulprits()
			return
		}
	}
	if r.surprised() {
		return
	}
	r.logOrder("No set of up to %d tests accounts for it.", mostPolluters)
	r.addOrderFinding(class, seen, compared, nil)
}

// suspectSets returns the sets of tests that may be behind an outcome, smallest first: the last note's culprits,
// the likeliest suspect, the tests that ran before the subject, and all the tests that ran around it.
func (r *runbook) suspectSets(seen Conditions, company Company, likeliest []Ref) []Conditions {
	var sets []Conditions
	ranEarlier := func(f Finding) bool { return len(f.Culprits) > 0 && containsAll(company.Earlier, f.Culprits) }
	if i := slices.IndexFunc(r.brief.earlierFindings(), ranEarlier); i >= 0 {
		sets = append(sets, after(r.brief.Earlier.Findings[i].Culprits, seen.Seed))
	}
	if len(likeliest) > 0 && len(company.Earlier) > 1 {
		sets = append(sets, after(likeliest[:1], seen.Seed))
	}
	if len(company.Earlier) > 0 {
		sets = append(sets, after(company.Earlier, seen.Seed))
	}

	// A test that runs at the same time as the subject can disturb it too, and so can the loading of a later one's file.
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

// addOrderFinding adds the finding that other tests change the subject's outcome, as a comparison shows.
func (r *runbook) addOrderFinding(class Class, c Conditions, compared comparison, culprits []Ref) {
	r.suite.proof = orderProof{class: class, conditions: c.withoutInstruments(), comparison: compared}
	counts := r.againstAlone(c, compared.tally)
	if !r.seekingPass() {
		finding := Finding{Class: class, Culprits: culprits, Conditions: c, Baseline: compared.tally, Summary: counts}
		r.addFinding(finding, compared.example)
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
	}, notRun)
}

// An orderProof is the comparison which showed that some tests change the subject's outcome.
type orderProof struct {
	class      Class
	conditions Conditions
	comparison
}

// studyCulprits follows up on the first culprits: what they leak, who else does, and who else suffers.
func (r *runbook) studyCulprits() {
	if r.suite.proof.class == OrderDependence && r.failsInUsualOrder(r.suite.proof) {
		r.suite.proof.class = StateLeakage
		r.note.Findings[len(r.note.Findings)-1].Class = StateLeakage
	}
	first := r.suite.proof
	r.nameLeaks(first)
	if r.seekingPass() {
		return
	}
	r.findMorePolluters(first)
	r.findVictims(first)
}

// failsInUsualOrder reports whether culprits that were found in another order do their harm in the usual one too.
// If they do it only at times, the first look at the suite may have missed that.
func (r *runbook) failsInUsualOrder(proof orderProof) bool {
	if r.seekingPass() || r.suite.isSlow || !containsAll(r.suite.usual.Earlier, proof.conditions.others()) {
		return false
	}
	timeIsUp := r.startShare(searchingShare)
	limit := r.note.InSuite.Runs + min(RunsFor(proof.tally.Low), mostSuiteRuns)
	r.trials.repeat("in its suite", inSuite, &r.note.InSuite, limit, func(observed Observation) bool {
		return observed.failed() || timeIsUp()
	})
	return r.note.InSuite.Failed > 0
}
