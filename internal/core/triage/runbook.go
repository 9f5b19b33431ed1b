package triage

import (
	"fmt"

	"sickbay/internal/core/result"
)

const (
	// soloRuns is how often the first check runs the subject alone.
	soloRuns = 10
	// skipsToGiveUp is how many trials may miss the subject, before any has reached it, until triage gives up.
	skipsToGiveUp = 2
	// decisiveRuns is the number of runs alone after which a rate that is clearly high needs no more.
	decisiveRuns = 30
	// A failure rate alone that is above raceRate points to a race.
	raceRate = 0.05
	// A failure rate alone that is below rareRate points to the environment.
	rareRate = 0.01
	// timeShares is the number of equal shares into which the time box is cut. One check may use one share.
	timeShares = 5
)

// A runbook is one triage under way. Its methods are the checks, and they write what they find into its note.
type runbook struct {
	trials *trialRunner
	brief  Brief
	note   Note
	// seeking is the outcome that the checks look for. That is a failure, unless the subject always fails alone:
	// then the checks look for what makes it pass.
	seeking result.Outcome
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

// startTimeShare returns a function that reports whether a check that starts now has used its share of the time box.
// Checks stop at that point, so that a slow test still gets to the later ones.
func (r *runbook) startTimeShare() (timeIsUp func() bool) {
	end := r.brief.Now().Add(r.brief.Box / timeShares)
	return func() bool { return r.brief.Now().After(end) }
}

// runSolo runs the subject alone a few times. It stops the triage if the runner never gets to the subject.
func (r *runbook) runSolo() {
	skips := 0
	r.trials.repeat("1/5, alone", alone, &r.note.Solo, min(soloRuns, r.brief.Repeat), func(observed Observation) bool {
		if !observed.ran() {
			skips++
		}
		if skips == skipsToGiveUp && r.note.Solo.Runs == 0 {
			r.trials.err = NeverRan{Trouble: observed.Trouble}
		}
		return r.trials.stopped()
	})
	r.note.Alone = r.note.Solo
}

// repeatAlone measures the subject's failure rate alone, which every later check is compared with.
func (r *runbook) repeatAlone() {
	tally := &r.note.Alone
	if r.brief.resumesEarlier() {
		earlier := r.brief.Earlier.Alone
		*tally = NewTally(tally.Runs+earlier.Runs, tally.Failed+earlier.Failed)
	}

	timeIsUp := r.startTimeShare()
	r.trials.repeat("2/5, repeated alone", alone, tally, r.brief.Repeat, func(Observation) bool {
		clearlyHigh := tally.Runs >= decisiveRuns && tally.Low > raceRate
		return clearlyHigh || timeIsUp()
	})
}

// findCauses looks for causes outside the subject, cheapest first. It then decides what the failures alone mean.
func (r *runbook) findCauses() {
	// A race detector sees a race whichever way it goes, and reports it once in a process. So such a test fails each
	// run alone, and may pass after a test that has the same race. That is no sign that it needs the other test.
	raceDetected := r.trials.raceDetected()
	alwaysFailsAlone := r.note.Alone.Failed == r.note.Alone.Runs
	if alwaysFailsAlone && !raceDetected {
		r.seeking = result.Passed
	}
	// The kind is read now, before other causes add failures of their own.
	kindAlone := r.trials.bestLead(Sightings{}).Kind

	r.checkSuite()
	if r.unexplained() && r.trials.commandRepeats && !r.seekingPass() {
		r.checkTwice()
	}
	if r.unexplained() {
		r.checkOrders()
	}
	if r.unexplained() {
		r.checkEnvironment()
	}

	if r.failsByItself() {
		r.addFinding(r.findingAlone(kindAlone, raceDetected))
	}
}

// unexplained reports whether the search should go on: nothing has been found, and the runs alone show no race.
func (r *runbook) unexplained() bool {
	looksLikeRace := !r.seekingPass() && r.note.Alone.Rate > raceRate
	return len(r.note.Findings) == 0 && !looksLikeRace
}

// failsByItself reports whether the subject's failures alone are a finding of their own. For a subject that always
// fails alone, they are one only if the search for what makes it pass ran to its end, and found nothing.
func (r *runbook) failsByItself() bool {
	if r.note.Alone.Failed == 0 {
		return false
	}
	if r.seekingPass() {
		return len(r.note.Findings) == 0 && !r.trials.stopped()
	}
	return true
}

// findingAlone classifies the subject's failures alone, by their rate and by the kind of their text.
func (r *runbook) findingAlone(kind FailureKind, raceDetected bool) Finding {
	tally := r.note.Alone
	counts := fmt.Sprintf("It failed %d of %d runs alone", tally.Failed, tally.Runs)

	finding := Finding{Conditions: alone, Baseline: tally}
	switch {
	case r.trials.passes == 0 && !raceDetected:
		finding.Class = Broken
		finding.Summary = "It failed every time: alone, in its suite, and in each order and setting that was tried."
	case kind == DataRace:
		finding.Class = ProductRace
		finding.Summary = counts + ", with a data race."
	case tally.Rate < rareRate:
		finding.Class = Environment
		finding.Summary = counts + ", which is so rare that it points to the machine."
	case kind == WrongValue:
		finding.Class = ProductRace
		finding.Summary = counts + ", with a value that was wrong and not only late."
	default:
		finding.Class = InternalRace
		finding.Summary = counts + "."
	}
	return finding
}

func (r *runbook) addFinding(finding Finding) {
	r.note.Findings = append(r.note.Findings, finding)
}

// findCommand gives a finding the runner's own command for its conditions. Where other tests take part, the command
// might run them in another order, so it is given only if it is seen to fail too.
func (r *runbook) findCommand(finding *Finding) {
	command := r.trials.lab.Command(finding.Conditions)
	if command == nil || finding.Baseline.Failed == 0 {
		return
	}
	if !finding.Conditions.listsOthers() {
		finding.Command = command
		return
	}

	typed := finding.Conditions
	typed.Typed = command
	var tally Tally
	limit := min(RunsFor(finding.Baseline.Rate), soloRuns)
	r.trials.repeat("checking the command", typed, &tally, limit, Observation.failed)
	if tally.Failed > 0 {
		finding.Command = command
	}
}
