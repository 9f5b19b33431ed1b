package triage

import (
	"fmt"

	"sickbay/internal/core/result"
)

// explainRate finds out why the subject fails at a rate with nothing around it: by a seed, or by a race.
func (r *runbook) explainRate() {
	r.knowsRate = true
	r.seeking = result.Failed
	if !r.note.InProcess.isMixed() {
		r.checkAloneAtLength()
		r.awaitPassAlone()
	}
	if finding, found := r.alone.lastingChange(); found {
		r.addFinding(finding, notRun)
		return
	}
	r.checkRounds()

	// Another test may make it worse, and that is then to be fixed first.
	if len(r.note.Findings) == 0 && !r.alone.failures.raceDetected() {
		r.checkLeakBesideRate()
	}

	finding := r.findingAtRate()
	if !r.alone.failures.raceDetected() && r.pinChance(finding.Baseline, finding.Conditions.Rounds) {
		return
	}
	// Until the seeds have been tried, it would be a guess to call it a race.
	if r.trials.stopped() && !r.alone.failures.raceDetected() {
		finding.Class = Unresolved
	}

	findingsBefore := len(r.note.Findings)
	if finding.Class == InternalRace && !r.alone.failures.raceDetected() {
		r.checkRaceDetector()
	}
	if len(r.note.Findings) > findingsBefore {
		finding.Class = r.note.Findings[findingsBefore].Class
	} else if finding.Class == InternalRace {
		r.checkLoad()
	}
	r.addFinding(finding, notRun)
}

// checkLeakBesideRate makes a few runs of the suite, and more only if the subject fails there far more often than alone.
func (r *runbook) checkLeakBesideRate() {
	if r.suite.isSlow || r.hurried() {
		return
	}
	if r.note.InSuite.Runs == 0 {
		c := inSuite
		c.Watch = true
		c.Within = r.share(searchingShare)
		observed := r.trials.once("in its suite", c, &r.note.InSuite)
		r.suite.learn(observed)
		r.suite.meet(observed)
	}
	if r.note.InSuite.Failed == 0 || len(r.suite.others) == 0 {
		return
	}
	compared := r.compareFrom(r.note.InSuite, "in its suite", inSuite, replayRuns)
	r.note.InSuite = compared.tally
	if compared.differs {
		r.findUncertainCulprits(StateLeakage, inSuite, compared)
	}
}

// findingAtRate returns the finding that the subject fails by itself, under whichever conditions showed more failures.
func (r *runbook) findingAtRate() Finding {
	finding := Finding{Class: InternalRace, Conditions: alone, Baseline: r.note.Alone}
	if r.note.InProcess.isMixed() && r.note.InProcess.Failed > r.note.Alone.Failed {
		finding.Conditions = r.inRounds()
		finding.Baseline = r.note.InProcess
	}
	counts := finding.Baseline
	finding.Summary = fmt.Sprintf("It failed %d of %d runs %s.", counts.Failed, counts.Runs, finding.Conditions)
	finding.judgeRace(r.alone.failures)
	return finding
}

// judgeRace says whose race a finding is, as far as its failures show. Only a detected race can prove it the
// product's. The words of any other failure are a hint.
func (f *Finding) judgeRace(failures failureLog) {
	f.Class = InternalRace
	f.Hint = failures.lead().Kind
	if !failures.raceDetected() {
		return
	}

	f.Hint = DataRace
	if place := racingProductCode(textOf(failures[DataRace].Failures)); place != "" {
		f.Class = ProductRace
		f.Summary += " A data race was detected in the product's code, at " + place + "."
	} else {
		f.Summary += " A data race was detected, though not in the product's code."
	}
}

// raceRounds is the most rounds under the race detector. It sees a race even in a run that the race does not disturb.
const raceRounds = 20

// checkRaceDetector runs the subject under the runtime's race detector.
func (r *runbook) checkRaceDetector() {
	if !r.trials.levers[RaceDetector] || r.seekingPass() {
		return
	}
	c := Conditions{Workers: 1, Race: true, Within: r.share(measuringShare)}
	if r.note.InProcess.Runs > 0 {
		c.Rounds = min(raceRounds, r.roundsPerTrial())
	}

	var tally Tally
	failures := failureLog{}
	for range replayRuns {
		if observed := r.trials.once("under the race detector", c, &tally); observed.failed() {
			failures.add(observed)
		}
	}
	if !failures.raceDetected() {
		if tally.Runs > 0 {
			r.logEnvironment("The race detector found nothing in %d runs.", tally.Runs)
		}
		return
	}

	finding := Finding{Conditions: c, Baseline: tally}
	finding.Summary = fmt.Sprintf("It failed %d of %d runs %s.", tally.Failed, tally.Runs, c)
	finding.judgeRace(failures)
	r.addFinding(finding, failures[DataRace])
}

// underLoad are the conditions of one CPU that is busy with other work.
var underLoad = Conditions{Workers: 1, CPUs: 1, Load: true}

// checkLoad finds out whether the subject fails more often on a busy CPU, which shows that timing decides its outcome.
func (r *runbook) checkLoad() {
	c := underLoad
	var compared comparison
	var calm Tally
	if r.note.InProcess.Runs > 0 {
		c.Rounds = r.roundsPerTrial()
		compared = r.compareRounds(c)
		calm = r.note.InProcess
	} else {
		compared = r.compareWithAlone("under load", c, r.suiteRuns())
		calm = r.note.Alone
	}
	if compared.tally.Runs == 0 {
		return
	}

	counts := fmt.Sprintf("On one busy CPU it failed %d of %d runs, and otherwise %d of %d.",
		compared.tally.Failed, compared.tally.Runs, calm.Failed, calm.Runs)
	r.logEnvironment("%s", counts)
	if compared.differs {
		finding := Finding{Conditions: c, Baseline: compared.tally, Summary: "Its failure rate rises under load. " + counts}
		failures := failureLog{}
		failures.add(compared.example)
		finding.judgeRace(failures)
		r.addFinding(finding, compared.example)
	}
}

// compareRounds compares rounds under some conditions with the rounds that were made alone.
func (r *runbook) compareRounds(c Conditions) comparison {
	c.Within = r.share(searchingShare)
	compared := comparison{example: notRun}
	for range replayRuns {
		observed := r.trials.once("under load", c, &compared.tally)
		if observed.failed() {
			compared.example = observed
		}
		compared.differs = compared.tally.exceeds(r.note.InProcess)
		if compared.differs || compared.tally.Rate <= r.note.InProcess.Rate {
			break
		}
	}
	return compared
}
