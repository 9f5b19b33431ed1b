package triage

import (
	"fmt"
	"math"
)

const (
	// runsToSeparate is how many runs each way show a difference, if those of each way all agree. Whatever a
	// test's failure rate, chance does that less than once in 1,000 times.
	runsToSeparate = 5
	// runsInAHurry takes its place where the time box has room for no more. Chance does that once in 64 times at most.
	runsInAHurry = 3
	// mostComparedRuns is the most trials that one comparison makes.
	mostComparedRuns = 40
	// runsToDismiss is the number of trials after which one stray outcome is no longer followed up.
	runsToDismiss = 12
	// aloneRunsEach is how many runs alone go with each trial of a doubtful comparison. They are the cheap ones.
	aloneRunsEach = 4
)

// A comparison is the subject's tally under some conditions, set against its runs alone.
type comparison struct {
	tally Tally
	// differs means that the outcome sought is commoner under the conditions than alone, by more than chance.
	differs bool
	// example is the comparison's first trial that gave the outcome sought, or else one that did not run.
	example Observation
}

// compareWithAlone finds out whether some conditions change the subject's outcome. It plans for a number of trials,
// goes on past that number while they lean toward a difference, and stops as soon as the difference is plain.
func (r *runbook) compareWithAlone(stage string, c Conditions, planned int) comparison {
	return r.compareFrom(Tally{}, stage, c, planned)
}

// confirm is compareWithAlone for conditions that have just given the outcome sought, once.
func (r *runbook) confirm(stage string, c Conditions) comparison {
	return r.compareFrom(r.countSought(NewTally(1, 1)), stage, c, replayRuns)
}

// compareFrom makes a comparison that has some runs already. As long as the conditions seem to matter, runs alone
// are put between its trials. So whatever else has changed since the first baseline shows in both tallies.
func (r *runbook) compareFrom(start Tally, stage string, c Conditions, planned int) comparison {
	compared := comparison{tally: start, example: notRun}
	timeIsUp := r.startShare(measuringShare)
	retaken := 0

	for made := range mostComparedRuns {
		observed := r.trials.once(stage, c, &compared.tally)
		if !observed.ran() {
			break
		}
		if r.isSought(observed) && !compared.example.ran() {
			compared.example = observed
			c.Watch = false
		}

		sought := r.countSought(compared.tally)
		runsAlone := r.baselineFor(sought)
		baselineIsDue := 2*retaken <= made || r.note.Alone.Runs < runsAlone
		if r.leans(sought) && baselineIsDue {
			r.retakeBaseline(runsAlone)
			retaken++
		}
		if r.surprised() || r.trials.stopped() {
			break
		}

		compared.differs = retaken > 0 && r.isPlain(sought, r.countSought(start))
		showsNothing := sought.Runs >= planned && !r.leans(sought)
		// A proof that is only a few runs from its end may overrun its share.
		isNearlyPlain := sought.isCertain() && sought.Runs < runsToSeparate
		if compared.differs || showsNothing || timeIsUp() && !isNearlyPlain {
			break
		}
	}
	return compared
}

// baselineFor returns how many runs alone a tally of the outcome sought should be compared with.
func (r *runbook) baselineFor(sought Tally) int {
	if sought.isCertain() {
		return sought.Runs
	}
	uneven := r.dice.IntN(aloneRunsEach)
	return max(sought.Runs, min(aloneRunsEach*sought.Runs, r.brief.Repeat)) + uneven
}

// leans reports whether the outcome sought looks commoner in a tally than alone, though that may still be chance.
func (r *runbook) leans(sought Tally) bool {
	soughtAlone := r.countSought(r.note.Alone)
	if sought.Failed == 0 || sought.Failed == 1 && sought.Runs >= runsToDismiss {
		return false
	}
	return soughtAlone.Failed == 0 || sought.Rate > soughtAlone.High
}

// isPlain reports whether the outcome sought is commoner in a tally than alone, by more than chance. The lead is the
// part of the tally that drew attention to its conditions. It was picked for its outcome, so it is no fair sample.
func (r *runbook) isPlain(sought, lead Tally) bool {
	soughtAlone := r.countSought(r.note.Alone)
	needed := runsToSeparate
	if r.hurried() {
		needed = runsInAHurry
	}
	if sought.isCertain() && soughtAlone.Failed == 0 {
		return min(sought.Runs, soughtAlone.Runs) >= needed
	}
	sample := NewTally(sought.Runs-lead.Runs, sought.Failed-lead.Failed)
	return sample.Runs >= needed && sample.exceeds(soughtAlone)
}

// againstAlone says in a sentence how the subject did under some conditions, and how it did alone.
func (r *runbook) againstAlone(c Conditions, tally Tally) string {
	otherwise := "alone"
	if !c.Suite && !c.listsOthers() {
		otherwise = "without that"
	}
	return fmt.Sprintf("It failed %d of %d runs %s, and %d of %d %s.",
		tally.Failed, tally.Runs, c.withoutInstruments(), r.note.Alone.Failed, r.note.Alone.Runs, otherwise)
}

const (
	// decisiveOdds is how much likelier one of the two rates must have become, for a probe to stop.
	decisiveOdds = 50
	// mostProbeRuns is the most trials that one probe makes.
	mostProbeRuns = 200
	// lowestRateAlone stands in for a rate of zero alone, under which one stray outcome would be infinitely telling.
	lowestRateAlone = 0.002
)

// probe reports whether some conditions give the outcome sought at the expected rate, rather than at the rate of the
// runs alone. It is Wald's sequential test: it takes one run where the outcome is certain, and more runs as the two
// rates near each other.
func (r *runbook) probe(stage string, c Conditions, expectedRate float64) bool {
	rateAlone := max(r.countSought(r.note.Alone).Rate, lowestRateAlone)
	// The two rates must lie apart, so the expected one is at least a twentieth of the way from the other to 1.
	expectedRate = max(expectedRate, (1+19*rateAlone)/20)

	var tally Tally
	logOdds := 0.0 // Above zero, the trials favour the expected rate.
	r.trials.repeat(stage+": "+c.String(), c, &tally, mostProbeRuns, func(observed Observation) bool {
		if r.isSought(observed) {
			logOdds += math.Log(expectedRate / rateAlone)
		} else {
			logOdds += math.Log((1 - expectedRate) / (1 - rateAlone))
		}
		return math.Abs(logOdds) >= math.Log(decisiveOdds)
	})
	return logOdds > 0
}
