package backtest

import (
	"fmt"
	"slices"
	"sync"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
)

// A History is the runs to replay. The zero value is empty.
type History struct {
	Runs []*health.Run
	// Tests names each of the runs' tests, by its number.
	Tests []*result.Result

	known   result.Builder
	numbers map[*result.Result]health.TestNumber
}

// Add adds a run, as one of the default branch.
func (h *History) Add(e *gate.RecordedPart) {
	o := e.Origin
	o.Branch = "" // whatever it is called
	run, ran := health.NewRun(o, ""), 0
	for _, r := range e.Results {
		if r.Outcome != result.Skipped {
			run.Add(h.number(r), r)
			ran++
		}
	}
	run.Outage = health.IsOutage(len(run.Failures), ran)
	h.Runs = append(h.Runs, run)
}

func (h *History) number(r *result.Result) health.TestNumber {
	first := h.known.Find(r.Test, r.Project)
	if first == nil {
		if first = (&result.Result{Test: r.Test, Project: r.Project}); h.numbers == nil {
			h.numbers = map[*result.Result]health.TestNumber{}
		}
		h.numbers[first], h.Tests = health.TestNumber(len(h.Tests)), append(h.Tests, first)
		h.known.Repeat(first)
	}
	return h.numbers[first]
}

// A Candidate is a monitor to try, as if its alarms quarantined.
type Candidate struct {
	Name string
	health.Monitor
	// Vetoes are monitors whose alarms keep a test out of quarantine.
	Vetoes []health.Monitor
}

// Options are the settings of the candidates that are always tried.
type Options struct {
	MostFailing     int       `json:"mostFailing,omitzero" minimum:"0"`
	RatePercents    []float64 `json:"rates,omitempty" maxItems:"10" doc:"The percentages at which to try muting by failure rate"`
	LeastExecutions int       `json:"leastExecutions,omitzero" minimum:"0"`
	Decisions       bool      `json:"decisions,omitzero" doc:"List every one"`
}

// Candidates returns the default automation's monitor, and then those to compare it with.
func (o Options) Candidates() []Candidate {
	all := []Candidate{
		{Name: "evidence", Monitor: health.Monitor{Kind: health.ByEvidence, MostFailing: o.MostFailing}},
		{Name: "evidence, by record", Monitor: health.Monitor{Kind: health.ByEvidence, MostFailing: o.MostFailing, TrustRecord: true}},
		{Name: "evidence, lenient", Monitor: health.Monitor{Kind: health.ByEvidence, MostFailing: max(o.MostFailing, 10), AnySignature: true}},
		{Name: "pass on retry", Monitor: health.Monitor{Kind: health.ByPassOnRetry}},
		{Name: "transitions", Monitor: health.Monitor{Kind: health.ByTransitions}},
	}
	for _, percent := range o.RatePercents {
		m := health.Monitor{Kind: health.ByFailureRate, Alarm: &percent, LeastExecutions: o.LeastExecutions}
		all = append(all, Candidate{Name: fmt.Sprintf("failure rate above %g%%", percent), Monitor: m})
	}
	return all
}

// A Comparison is how each monitor would have done.
type Comparison struct {
	Runs     int            `json:"runs"`
	Monitors []MonitorScore `json:"monitors"`
	// Excused holds the failures that the first would have let through.
	Excused []Ruling `json:"excused"`
}

// A MonitorScore is one monitor's result.
type MonitorScore struct {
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

// Compare replays the history through the options' candidates, and then through some more.
func (h *History) Compare(o Options, more ...Candidate) Comparison {
	slices.SortStableFunc(h.Runs, func(a, b *health.Run) int { return a.Started.Compare(b.Started) })
	candidates, hindsight := slices.Concat(o.Candidates(), more), Review(h.Runs)
	c := Comparison{Runs: len(h.Runs), Monitors: make([]MonitorScore, len(candidates))}
	var replays sync.WaitGroup
	for i, m := range candidates {
		replays.Go(func() {
			decisions, testDays := Replay(m, h.Runs)
			c.Monitors[i] = MonitorScore{Name: m.Name, Score: hindsight.Score(decisions), TestDays: testDays}
			for _, d := range decisions {
				if o.Decisions {
					c.Monitors[i].Decisions = append(c.Monitors[i].Decisions, h.word(d, hindsight))
				}
				if i == 0 && d.Objection == "" {
					c.Excused = append(c.Excused, h.word(d, hindsight))
				}
			}
		})
	}
	replays.Wait()
	return c
}

func (h *History) word(d FailureOutcome, hindsight Hindsight) Ruling {
	test, run := h.Tests[d.Failure.Test], d.Run.Build
	if d.Run.Variant != "" {
		run = d.Run.Variant + "@" + run
	}
	return Ruling{run, test.String(), test.Project, hindsight.Of(d), d.Objection}
}
