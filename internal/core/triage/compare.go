package triage

import "math"

const (
	// fewestToDiffer is the fewest trials that can show a difference from the runs alone.
	fewestToDiffer = 3
	// mostComparedRuns is the most trials that one comparison makes.
	mostComparedRuns = 40
)

// A comparison is the subject's tally under some conditions, set against its runs alone.
type comparison struct {
	tally Tally
	// differs means that the outcome sought is commoner under the conditions than alone, by more than chance.
	differs bool
	// leans means that the outcome sought looks commoner under the conditions, though that may still be chance.
	leans bool
	// example is the last trial that gave the outcome sought.
	example Observation
}

// compareWithAlone finds out whether some conditions change the subject's outcome. It plans for a number of trials,
// goes on past that number while they lean toward a difference, and stops as soon as the difference is plain.
func (r *runbook) compareWithAlone(stage string, c Conditions, planned int) comparison {
	var compared comparison
	timeIsUp := r.startTimeShare()
	soughtAlone := r.countSought(r.note.Alone)

	enough := func(observed Observation) bool {
		if r.isSought(observed) {
			compared.example = observed
		}
		sought := r.countSought(compared.tally)
		neverSeenAlone := sought.Failed > 0 && soughtAlone.Failed == 0
		compared.differs = sought.Runs >= fewestToDiffer && sought.exceeds(soughtAlone)
		compared.leans = sought.Rate > soughtAlone.High || neverSeenAlone

		showsNothing := sought.Runs >= planned && !compared.leans
		return compared.differs || timeIsUp() || showsNothing
	}

	// The trials are made in two steps, so that progress shows the larger limit only when it is needed.
	r.trials.repeat(stage, c, &compared.tally, planned, enough)
	undecided := compared.leans && !compared.differs
	if undecided && !timeIsUp() {
		r.trials.repeat(stage, c, &compared.tally, mostComparedRuns, enough)
	}
	return compared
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
