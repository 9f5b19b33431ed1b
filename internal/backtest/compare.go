package backtest

import (
	"fmt"
	"slices"

	"sickbay/internal/detect"
	"sickbay/internal/gate"
)

// A History is the runs to replay. The zero value is empty.
type History struct {
	tests detect.Tests
	runs  []*detect.Run
}

// Add adds a run from its deciding parts.
func (h *History) Add(defaultBranch string, parts ...*gate.Evidence) {
	o := parts[0].Origin
	run := &detect.Run{Build: o.Run, Variant: o.Variant, Commit: o.Commit, Started: o.Started, OnDefaultBranch: defaultBranch == "" || o.Branch == defaultBranch}
	for _, p := range parts {
		h.tests.Add(run, p.Results)
	}
	run.Passed = slices.Clone(run.Passed) // without the room to spare, which adds up
	h.runs = append(h.runs, run)
}

// Options are the settings of the monitors.
type Options struct {
	MostFailing     int
	RatePercents    []float64
	LeastExecutions int
	// Decisions asks for every one.
	Decisions bool
}

// A Comparison is how each monitor would have done.
type Comparison struct {
	Runs     int      `json:"runs"`
	Monitors []Result `json:"monitors"`
	// Excused holds the failures that the first would have let through.
	Excused []Ruling `json:"excused"`
}

// A Result is one monitor's.
type Result struct {
	Name string `json:"name"`
	Score
	TestDays  int      `json:"testDays"`
	Decisions []Ruling `json:"decisions,omitempty"`
}

// A Ruling is a decision in words.
type Ruling struct {
	Run       string `json:"run"`
	Test      string `json:"test"`
	Project   string `json:"project,omitempty"`
	Hindsight Label  `json:"hindsight,omitempty"`
	Objection string `json:"blockedBecause,omitempty"`
}

// Compare replays the history through each monitor.
func (h *History) Compare(o Options) Comparison {
	slices.SortStableFunc(h.runs, func(a, b *detect.Run) int { return a.Started.Compare(b.Started) })
	names := []string{"evidence", "evidence, lenient"}
	monitors := []detect.Monitor{&detect.Evidence{MostFailing: o.MostFailing}, &detect.Evidence{AnySignature: true, MostFailing: max(o.MostFailing, 10)}}
	for _, percent := range o.RatePercents {
		names = append(names, fmt.Sprintf("failure rate above %g%%", percent))
		monitors = append(monitors, &detect.FailureRate{Threshold: percent / 100, LeastExecutions: o.LeastExecutions})
	}
	c, hindsight := Comparison{Runs: len(h.runs)}, Review(h.runs, h.tests.Len())
	for i, m := range monitors {
		decisions, testDays := Replay(m, h.runs, h.tests.Len())
		r := Result{Name: names[i], Score: hindsight.Score(decisions), TestDays: testDays}
		for _, d := range decisions {
			if o.Decisions {
				r.Decisions = append(r.Decisions, h.word(d, hindsight))
			}
			if i == 0 && d.Objection == "" {
				c.Excused = append(c.Excused, h.word(d, hindsight))
			}
		}
		c.Monitors = append(c.Monitors, r)
	}
	return c
}

func (h *History) word(d Decision, hindsight Hindsight) Ruling {
	test, run := h.tests.Of(d.Failure.Test), d.Run.Build
	if d.Run.Variant != "" {
		run = d.Run.Variant + "@" + run
	}
	return Ruling{run, test.String(), test.Project, hindsight.Of(d), d.Objection}
}
