package backtest

import (
	"math"

	"sickbay/internal/detect"
)

// A Label is what a failure was, as far as the whole history can tell.
type Label string

// A failure that fits neither has no label.
const (
	Flake      Label = "flake"
	Regression Label = "regression"
)

type execution struct {
	run  *detect.Run
	test detect.Test
}

// Hindsight holds the labels of a history's failures. They go by outcomes alone, and docs/backtest.md gives the rules.
type Hindsight map[execution]Label

// Of returns the label of a decision's failure.
func (h Hindsight) Of(d Decision) Label { return h[execution{d.Run, d.Failure.Test}] }

// A step is one execution of a test.
type step struct {
	run          int32
	failed, hard bool
}

// Review labels the failures of runs that are in the order of their starts.
func Review(runs []*detect.Run, tests int) Hindsight {
	// Most tests never fail, and need no timeline.
	timelines, h := make([][]step, tests), Hindsight{}
	for _, run := range runs {
		for _, f := range run.Failures {
			timelines[f.Test] = []step{}
		}
	}
	for i, run := range runs {
		each(run, func(t detect.Test, f *detect.Failure) {
			if timelines[t] != nil {
				timelines[t] = append(timelines[t], step{int32(i), f != nil, f != nil && f.Hard})
			}
		})
	}
	for t, steps := range timelines {
		c, byVariant := newCompany(runs, steps), map[string][]step{}
		for _, s := range steps {
			byVariant[runs[s.run].Variant] = append(byVariant[runs[s.run].Variant], s)
		}
		for _, own := range byVariant {
			for i, s := range own {
				if s.failed {
					h[execution{runs[s.run], detect.Test(t)}] = c.label(runs[s.run], own, i)
				}
			}
		}
	}
	return h
}

// A company is what a test did in the builds, and at the commits, of its failures.
type company struct {
	builds map[string]*struct{ ran, hard int }
	passed map[[2]string]bool // by variant and commit
}

func newCompany(runs []*detect.Run, steps []step) company {
	c := company{map[string]*struct{ ran, hard int }{}, map[[2]string]bool{}}
	for _, s := range steps {
		if s.hard {
			c.builds[runs[s.run].Build], c.passed[[2]string{runs[s.run].Variant, runs[s.run].Commit}] = &struct{ ran, hard int }{}, false
		}
	}
	for _, s := range steps {
		run := runs[s.run]
		if b := c.builds[run.Build]; b != nil {
			if b.ran++; s.hard {
				b.hard++
			}
		}
		if _, wanted := c.passed[[2]string{run.Variant, run.Commit}]; wanted && !s.hard && run.Commit != "" {
			c.passed[[2]string{run.Variant, run.Commit}] = true
		}
	}
	return c
}

// label labels the failure at i of a test's executions in one variant.
func (c company) label(run *detect.Run, steps []step, i int) Label {
	if !steps[i].hard {
		return Flake
	}
	from, to := i, i+1
	for from > 0 && steps[from-1].hard {
		from--
	}
	for to < len(steps) && steps[to].hard {
		to++
	}
	b, streak := c.builds[run.Build], to-from
	switch {
	case b.ran >= 4 && 5*b.hard >= 4*b.ran, streak >= 4 && math.Pow(chance(steps, from, to), float64(streak)) < 0.01:
		return Regression
	case b.ran >= 4 && 2*b.hard >= b.ran:
		return ""
	case c.passed[[2]string{run.Variant, run.Commit}], streak == 1 && from > 0 && to < len(steps):
		return Flake
	}
	return ""
}

// chance estimates that of a hard failure from the executions on either side of a streak.
func chance(steps []step, from, to int) float64 {
	const around = 20
	hard, executions := 0.5, 1.0
	for _, side := range [][]step{steps[max(from-around, 0):from], steps[to:min(to+around, len(steps))]} {
		for _, s := range side {
			if executions++; s.hard {
				hard++
			}
		}
	}
	return hard / executions
}
