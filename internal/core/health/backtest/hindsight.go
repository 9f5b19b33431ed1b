package backtest

import (
	"iter"
	"math"
	"time"

	"sickbay/internal/core/health"
)

// A Label is what a failure was, as far as the whole history can tell.
type Label string

// A failure that fits neither has no label.
const (
	Flake      Label = "flake"
	Regression Label = "regression"
)

type execution struct {
	run  *health.Run
	test health.TestNumber
}

// Hindsight holds the labels of a history's failures. They go by outcomes alone, and docs/reference/backtest.md gives the rules.
type Hindsight map[execution]Label

// Of returns the label of a decision's failure.
func (h Hindsight) Of(d FailureOutcome) Label { return h[execution{d.Run, d.Failure.Test}] }

// Review labels the failures of runs that are in the order of their starts.
func Review(runs []*health.Run) Hindsight {
	var log health.Log
	for _, run := range runs {
		log.Add(run)
	}
	h := Hindsight{}
	for _, t := range log.Failed() {
		for _, in := range log.Incidents(t, time.Time{}) {
			h[execution{in.Run, t}] = label(in)
		}
	}
	return h
}

func label(in *health.Incident) Label {
	if !in.Hard {
		return Flake
	}
	before, after := look(in.Before()), look(in.After())
	streak := before.streak + 1 + after.streak
	chance := (float64(before.hard+after.hard) + 0.5) / float64(before.beyond+after.beyond+1)
	switch ran, hard := in.InBuild(); {
	case ran >= 4 && 5*hard >= 4*ran, streak >= 4 && math.Pow(chance, float64(streak)) < 0.01:
		return Regression
	case ran >= 4 && 2*hard >= ran:
		return ""
	case in.PassOnCommit() != nil, streak == 1 && before.beyond > 0 && after.beyond > 0:
		return Flake
	}
	return ""
}

// A side is what lies one way from a hard failure: more of its streak, and then some executions, of which some are hard failures.
type side struct{ streak, beyond, hard int }

func look(executions iter.Seq2[*health.Run, bool]) (s side) {
	const around = 20
	for _, hard := range executions {
		switch {
		case s.beyond == around:
			return s
		case hard && s.beyond == 0:
			s.streak++
		case hard:
			s.beyond, s.hard = s.beyond+1, s.hard+1
		default:
			s.beyond++
		}
	}
	return s
}
