package triage

import (
	"slices"
	"time"
)

const (
	// roundsPerRepeat is how many rounds in one process are made for each run that the brief allows alone.
	roundsPerRepeat = 10
	// leastRoundTime stands for what a runner spends on a round, besides the test's own time.
	leastRoundTime = 5 * time.Millisecond
	// roundsShare is the part of the time box that one process's rounds may take.
	roundsShare = 60
	// A rate is measured until so many rounds have failed, in no more than mostBatches processes.
	failedRoundsWanted = 8
	mostBatches        = 6
	// selfPollutionRate is the failure rate above which a test that runs twice is taken to pollute itself.
	// Two chances at a race would only double a low rate.
	selfPollutionRate = 0.5
)

// A roundsLog holds what is known of running the subject more than once in a process.
type roundsLog struct {
	// useless means that rounds say nothing of a rate: the runner makes none, or one round affects the next.
	useless bool
	// measured means that checkRounds has been made.
	measured bool
	// seededOnce means that the rate of the rounds is explained already, by random numbers that the project seeds once.
	seededOnce bool
	// pollutesItself is the proof that the subject fails on its second run.
	pollutesItself *orderProof
}

// checkTwice finds out whether the subject is its own polluter.
func (r *runbook) checkTwice() {
	if r.seekingPass() {
		return
	}
	observed := r.trials.look("twice in one process", twice)
	if !observed.ran() || len(observed.Rounds) < 2 && !observed.failed() {
		r.rounds.useless = true
		return
	}
	if !observed.failed() {
		r.logOrder("It passed twice in one process.")
		return
	}

	watched := twice
	watched.Watch = true
	compared := r.confirm("twice in one process", watched)
	passedFirst := len(compared.example.Rounds) > 0 && !compared.example.Rounds[0]
	if compared.differs && compared.tally.Rate > selfPollutionRate && passedFirst {
		r.rounds.useless = true
		r.rounds.pollutesItself = &orderProof{class: StateLeakage, conditions: twice, comparison: compared}
	}
}

// addSelfPollution adds the finding that the subject fails on its second run, and what its first run leaks.
func (r *runbook) addSelfPollution() {
	proof := *r.rounds.pollutesItself
	r.addFinding(Finding{
		Class:      StateLeakage,
		Culprits:   []Ref{r.brief.Test},
		Conditions: twice,
		Baseline:   proof.tally,
		Summary:    "It is its own polluter. " + r.againstAlone(twice, proof.tally),
	}, proof.example)
	r.nameLeaks(proof)
}

// roundsPerTrial returns how many rounds one process should make.
func (r *runbook) roundsPerTrial() int {
	affordable := int(r.share(roundsShare) / (r.alone.ownTime + leastRoundTime))
	return min(affordable, roundsPerRepeat*r.brief.Repeat, mostRounds)
}

// inRounds returns the conditions that repeat the subject in one process.
func (r *runbook) inRounds() Conditions {
	return Conditions{Workers: 1, Rounds: r.roundsPerTrial(), Within: r.share(measuringShare)}
}

// checkRounds repeats the subject many times in one process, which shows a rare failure for the cost of one start.
func (r *runbook) checkRounds() {
	if r.seekingPass() || r.rounds.useless || r.rounds.measured || r.roundsPerTrial() < soloRuns {
		return
	}
	r.rounds.measured = true
	c := r.inRounds()

	first := r.trials.look("repeated in one process", c)
	madeNoRounds := len(first.outcomes(c)) < 2 && !first.failed()
	cannotRunTwice := len(first.Rounds) >= soloRuns && !slices.Contains(first.Rounds[1:], false)
	if madeNoRounds || cannotRunTwice {
		return
	}
	if !first.failed() && !r.knowsRate {
		r.countRounds(c, first)
		return
	}

	// One process cannot show whether its failures are chance, or come at the same rounds in every process.
	second := r.trials.look("repeated in one process", c)
	if !second.ran() {
		return
	}
	if first.failed() && slices.Equal(first.Rounds, second.Rounds) {
		r.explainFixedRounds(c, first)
		return
	}
	r.countRounds(c, first)
	r.countRounds(c, second)

	timeIsUp := r.startShare(searchingShare)
	for batch := 2; batch < mostBatches && r.note.InProcess.Failed < failedRoundsWanted && !timeIsUp(); batch++ {
		r.countRounds(c, r.trials.look("repeated in one process", c))
	}
}

// countRounds adds the rounds of a trial to what is known of the subject alone.
func (r *runbook) countRounds(c Conditions, observed Observation) {
	for _, failed := range untilStuck(observed.outcomes(c)) {
		r.note.InProcess.add(failed)
	}
	if observed.failed() {
		r.alone.failures.add(observed)
	}
}

// explainFixedRounds follows up on a subject that fails at the same rounds in every process, which no race does.
// Either the project seeds its random numbers once, so that each test draws what the earlier ones have
// left, or something adds up. The latter takes more runs than any suite makes, so it is no cause.
func (r *runbook) explainFixedRounds(c Conditions, observed Observation) {
	r.rounds.useless = true
	var tally Tally
	for _, failed := range untilStuck(observed.outcomes(c)) {
		tally.add(failed)
	}
	if r.unexplained() && tally.isMixed() && r.pinChance(tally, c.Rounds) {
		r.note.InProcess = tally
		r.rounds.seededOnce = true
		return
	}
	if first := slices.Index(observed.Rounds, true); first > 0 {
		r.logOrder("Repeated in one process it first fails at run %d each time, so that is no chance.", first+1)
	}
}

// untilStuck returns some rounds without the failures that follow a failure to the end, since those may be its doing.
func untilStuck(rounds []bool) []bool {
	end := len(rounds)
	for end > 1 && rounds[end-1] && rounds[end-2] {
		end--
	}
	return rounds[:end]
}
