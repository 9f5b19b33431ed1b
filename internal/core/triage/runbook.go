package triage

import (
	"fmt"
	"math/rand/v2"

	"sickbay/internal/core/result"
)

// A runbook is one triage under way. Its methods are the checks, and they write what they find into its note.
type runbook struct {
	trials *trialRunner
	brief  Brief
	note   Note
	// seeking is the outcome that the checks look for. That is a failure, unless the subject always fails alone:
	// then the checks look for what makes it pass.
	seeking result.Outcome
	// knowsRate means that the subject is known to fail at a rate alone, so that another such failure is no surprise.
	knowsRate bool

	alone  aloneLog
	suite  suiteLog
	rounds roundsLog
	// seeds counts, for each source of chance, the runs with one seed after another.
	seeds map[Lever]*Tally
	// overlap says whether trials may run at the same time.
	overlap overlap
	// dice keep trials that take turns from having a rhythm, which a test that fails every few runs could fall in with.
	dice *rand.Rand
}

// investigate makes the checks. The evidence so far decides which comes next: each lead is followed at once, and the
// search ends at the first cause, or as soon as the subject turns out to fail at a rate by itself.
func (r *runbook) investigate() {
	r.runFirst()
	if r.trials.stopped() {
		return
	}
	// A trial that hangs the first time that it is made must not use the whole box up.
	r.trials.longest = max(r.share(measuringShare), r.firstLook())
	if r.brief.resumesEarlier() {
		r.note.Alone = r.note.Alone.plus(r.brief.Earlier.Alone)
	}
	if r.note.Alone.passed() == 0 && !r.alone.failures.raceDetected() {
		r.seeking = result.Passed
	}

	// These take a trial or a few each, and find most causes.
	r.search(r.checkLeads, r.checkSuite, r.checkFailingOrders, r.checkDifferences, r.checkFewSeeds,
		r.checkAfterAllOthers, r.checkSuspects, r.checkLoading, r.checkTwice)
	// Many tests cannot run twice in one process and never have to, so that is the cause only if these found no other.
	if r.unexplained() && r.rounds.pollutesItself != nil {
		r.addSelfPollution()
	}
	r.search(r.checkRounds, r.checkAloneBriefly, r.checkSlowSuite, r.checkUsualSettings, r.checkShuffles, r.checkManySeeds,
		r.checkPairs, r.checkRaceDetector, r.checkAloneAtLength, r.checkSuiteAtLength, r.checkPressure, r.blameUnsettable)

	switch {
	case r.failsAtRate() && !r.rounds.seededOnce:
		r.explainRate()
	case r.seekingPass() && len(r.note.Findings) == 0:
		r.explainConstantFailure()
	}
}

// search makes some checks in order, for as long as the subject's failures are unexplained.
func (r *runbook) search(checks ...func()) {
	for _, check := range checks {
		if r.unexplained() && !r.trials.stopped() {
			check()
		}
	}
}

// unexplained reports whether the search for a cause outside the subject should go on.
func (r *runbook) unexplained() bool {
	return len(r.note.Findings) == 0 && !r.failsAtRate()
}

// failsAtRate reports whether the subject has both passed and failed with nothing changed. A race detector
// sees a race whichever way it goes, so a test with one may fail every time, and it counts too.
func (r *runbook) failsAtRate() bool {
	return r.note.Alone.isMixed() || r.note.InProcess.isMixed() || r.alone.failures.raceDetected()
}

// surprised reports whether the runs alone have just stopped agreeing, which voids the check that is under way.
func (r *runbook) surprised() bool {
	return r.failsAtRate() && !r.knowsRate
}

// seekingPass reports whether the checks look for what makes the subject pass, and not for what makes it fail.
func (r *runbook) seekingPass() bool {
	return r.seeking == result.Passed
}

// isSought reports whether a trial gave the outcome that the checks look for.
func (r *runbook) isSought(observed Observation) bool {
	if r.seekingPass() {
		return observed.Outcome == result.Passed
	}
	return observed.failed()
}

// countSought returns a tally whose Failed and Rate count the outcome that the checks look for.
func (r *runbook) countSought(t Tally) Tally {
	if r.seekingPass() {
		return t.inverted()
	}
	return t
}

// checkLeads follows the brief's leads, but for orders of tests, which can be judged only after the usual order.
func (r *runbook) checkLeads() {
	for _, lead := range r.brief.Leads {
		if lead.Suite || lead.listsOthers() || r.seekingPass() {
			continue
		}
		r.search(func() { r.followLead(lead) })
	}
}

func (r *runbook) followLead(lead Conditions) {
	lead.Workers = 1
	switch {
	case len(lead.Seeds) > 0:
		r.replaySeeds(lead)
	case lead.Load:
		r.checkLoad()
	case lead.Env != nil || lead.CPUs > 0:
		r.blameSetting(lead, alone, r.compareWithAlone(lead.String(), lead, replayRuns))
	case lead.Race:
		r.checkRaceDetector()
	}
}

// explainConstantFailure makes the finding for a subject that has always failed alone, with nothing found that helps.
// It is broken only if the search ran to its end, and it never passed on the way.
func (r *runbook) explainConstantFailure() {
	finding := Finding{Class: Broken, Conditions: alone, Baseline: r.note.Alone}
	finding.Summary = "It failed every time: alone, in its suite, and in each order and setting that was tried."
	if r.trials.stopped() || r.trials.passes > 0 || r.note.InSuite.Runs == 0 {
		finding.Class = Unresolved
		finding.Summary = fmt.Sprintf("It failed all %d runs alone, and nothing was shown to make it pass.", r.note.Alone.Runs)
	}
	r.addFinding(finding, notRun)
}

// addFinding adds a finding to the note. The first also gives the note its failure: that of an example trial,
// or, if that is no failure, one of the subject alone.
func (r *runbook) addFinding(finding Finding, example Observation) {
	if len(r.note.Findings) == 0 {
		r.note.Failure = r.alone.failures.lead()
		if example.failed() {
			r.note.Failure = newLead(example.Failures, example.Files)
		}
	}
	finding.Conditions = finding.Conditions.withoutInstruments()
	r.note.Findings = append(r.note.Findings, finding)
}

// logOrder adds a sentence to the note's account of the checks of orders and seeds. A check that was cut short adds none.
func (r *runbook) logOrder(format string, args ...any) {
	if !r.trials.stopped() {
		r.note.SeedReplay = append(r.note.SeedReplay, fmt.Sprintf(format, args...))
	}
}

// logEnvironment adds a sentence to the note's account of the checks of settings and timing, in the same way.
func (r *runbook) logEnvironment(format string, args ...any) {
	if !r.trials.stopped() {
		r.note.Environment = append(r.note.Environment, fmt.Sprintf(format, args...))
	}
}
