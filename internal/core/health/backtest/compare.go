package backtest

import (
	"fmt"
	"slices"
	"sync"

	"sickbay/internal/core/health"
)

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
	Decisions       bool      `json:"decisions,omitzero" doc:"List each monitor's decision on every failure"`
}

// lenientMostFailing is how many tests may fail in a run, at the least, for the lenient evidence monitor.
const lenientMostFailing = 10

// Candidates returns the default automation's monitor, and then the monitors to compare it with.
func (o Options) Candidates() []Candidate {
	evidence := health.Monitor{Kind: health.ByEvidence, MostFailing: o.MostFailing}
	byRecord := health.Monitor{Kind: health.ByEvidence, MostFailing: o.MostFailing, TrustRecord: true}
	lenient := health.Monitor{Kind: health.ByEvidence, MostFailing: max(o.MostFailing, lenientMostFailing), AnySignature: true}

	candidates := []Candidate{
		{Name: "evidence", Monitor: evidence},
		{Name: "evidence, by record", Monitor: byRecord},
		{Name: "evidence, lenient", Monitor: lenient},
		{Name: "pass on retry", Monitor: health.Monitor{Kind: health.ByPassOnRetry}},
		{Name: "transitions", Monitor: health.Monitor{Kind: health.ByTransitions}},
	}
	for _, percent := range o.RatePercents {
		byRate := health.Monitor{Kind: health.ByFailureRate, Alarm: &percent, LeastExecutions: o.LeastExecutions}
		candidates = append(candidates, Candidate{Name: fmt.Sprintf("failure rate above %g%%", percent), Monitor: byRate})
	}
	return candidates
}

// A Comparison is how each monitor would have done.
type Comparison struct {
	Runs     int            `json:"runs"`
	Monitors []MonitorScore `json:"monitors"`
	// Excused holds the failures that the first monitor would have let through.
	Excused []Ruling `json:"excused"`
}

// A MonitorScore is one monitor's result.
type MonitorScore struct {
	Name string `json:"name"`
	Score
	// TestDays is the number of tests in quarantine, summed over the days.
	TestDays  int      `json:"testDays"`
	Decisions []Ruling `json:"decisions,omitempty"`
}

// A Ruling is a monitor's decision on one failure, in words.
type Ruling struct {
	Run       string `json:"run"`
	Test      string `json:"test"`
	Project   string `json:"project,omitempty"`
	Hindsight Label  `json:"hindsight,omitempty"`
	Objection string `json:"blockedBecause,omitempty"`
}

// Compare replays the history through the options' candidates and through some more, all at the same time.
func (h *History) Compare(options Options, more ...Candidate) Comparison {
	slices.SortStableFunc(h.Runs, func(a, b *health.Run) int { return a.Started.Compare(b.Started) })
	hindsight := Review(h.Runs)
	candidates := slices.Concat(options.Candidates(), more)
	comparison := Comparison{Runs: len(h.Runs), Monitors: make([]MonitorScore, len(candidates))}

	// Each replay writes to its own element of Monitors, and only the first writes to Excused.
	var replays sync.WaitGroup
	for i, candidate := range candidates {
		replays.Go(func() {
			decisions, testDays := Replay(candidate, h.Runs)
			comparison.Monitors[i] = MonitorScore{Name: candidate.Name, Score: hindsight.Score(decisions), TestDays: testDays}
			if options.Decisions {
				comparison.Monitors[i].Decisions = h.rulings(decisions, hindsight)
			}
			if i == 0 {
				comparison.Excused = h.rulings(onlyExcused(decisions), hindsight)
			}
		})
	}
	replays.Wait()
	return comparison
}

// onlyExcused returns the decisions that let a failure through.
func onlyExcused(decisions []FailureOutcome) []FailureOutcome {
	var excused []FailureOutcome
	for _, decision := range decisions {
		if decision.Objection == "" {
			excused = append(excused, decision)
		}
	}
	return excused
}

// rulings puts decisions into words.
func (h *History) rulings(decisions []FailureOutcome, hindsight Hindsight) []Ruling {
	var rulings []Ruling
	for _, decision := range decisions {
		run := decision.Run.Build
		if decision.Run.Variant != "" {
			run = decision.Run.Variant + "@" + run
		}
		test := h.Tests[decision.Failure.Test]
		rulings = append(rulings, Ruling{
			Run:       run,
			Test:      test.String(),
			Project:   test.Project,
			Hindsight: hindsight.Of(decision),
			Objection: decision.Objection,
		})
	}
	return rulings
}
