package backtest

import (
	"iter"
	"math"
	"time"

	"sickbay/internal/core/health"
)

// A Label says what a failure was, as far as the whole history can tell.
type Label string

// The labels. A failure that fits neither has the empty label.
const (
	Flake      Label = "flake"
	Regression Label = "regression"
)

// An execution is one test in one run.
type execution struct {
	run  *health.Run
	test health.TestNumber
}

// Hindsight holds the labels of a history's failures. They go by outcomes alone,
// and docs/reference/backtest.md gives the rules.
type Hindsight map[execution]Label

// Of returns the label of a decision's failure.
func (h Hindsight) Of(decision FailureOutcome) Label {
	return h[execution{run: decision.Run, test: decision.Failure.Test}]
}

// Review labels the failures of runs that are in the order of their starts.
func Review(runs []*health.Run) Hindsight {
	var log health.Log
	for _, run := range runs {
		log.Add(run)
	}

	hindsight := Hindsight{}
	for _, test := range log.Failed() {
		for _, incident := range log.Incidents(test, time.Time{}) {
			hindsight[execution{run: incident.Run, test: test}] = label(incident)
		}
	}
	return hindsight
}

const (
	// fewestJobsToCompare is how many jobs of a build must run a test, for the share that failed it to mean something.
	fewestJobsToCompare = 4
	// shortestRegression is the fewest hard failures in a row that can be a regression.
	shortestRegression = 4
	// tooUnlikely is the probability below which a streak of failures is not put down to chance.
	tooUnlikely = 0.01
	// executionsAround is how many executions on each side of a streak give the test's usual failure rate.
	executionsAround = 20
)

// label says what a failure was, from the other jobs of its build and from the executions before and after it.
func label(incident *health.Incident) Label {
	if !incident.Hard {
		return Flake
	}

	ran, hard := incident.InBuild()
	failedInFourFifthsOfJobs := ran >= fewestJobsToCompare && 5*hard >= 4*ran
	failedInHalfOfJobs := ran >= fewestJobsToCompare && 2*hard >= ran

	before := lookAlong(incident.Before())
	after := lookAlong(incident.After())
	streak := before.streak + 1 + after.streak
	streakIsNoChance := streak >= shortestRegression && math.Pow(usualRate(before, after), float64(streak)) < tooUnlikely
	betweenPasses := streak == 1 && before.beyond > 0 && after.beyond > 0

	switch {
	case failedInFourFifthsOfJobs || streakIsNoChance:
		return Regression
	case failedInHalfOfJobs:
		return ""
	case betweenPasses || incident.PassOnCommit() != nil:
		return Flake
	default:
		return ""
	}
}

// A side is what lies in one direction from a hard failure.
type side struct {
	// streak counts the hard failures that adjoin it.
	streak int
	// beyond counts the executions past those, and hardBeyond the hard failures among them.
	beyond, hardBeyond int
}

// lookAlong sums up the executions on one side of a hard failure, which come nearest first.
func lookAlong(executions iter.Seq2[*health.Run, bool]) side {
	var s side
	for _, hard := range executions {
		if hard && s.beyond == 0 {
			s.streak++
			continue
		}

		s.beyond++
		if hard {
			s.hardBeyond++
		}
		if s.beyond == executionsAround {
			break
		}
	}
	return s
}

// usualRate estimates how often a test fails hard outside a streak.
// Half a failure in one more execution is added, so that a few passes do not make the rate zero.
func usualRate(before, after side) float64 {
	return (float64(before.hardBeyond+after.hardBeyond) + 0.5) / float64(before.beyond+after.beyond+1)
}
