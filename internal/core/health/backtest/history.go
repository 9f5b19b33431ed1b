package backtest

import (
	"sickbay/internal/core/gate"
	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
)

// A History is the runs to replay. The zero value is an empty history.
type History struct {
	Runs []*health.Run
	// Tests names each of the runs' tests, by its number.
	Tests []*result.Result

	// known finds the element of Tests that stands for a test, and numbers gives that element's position.
	known   result.Builder
	numbers map[*result.Result]health.TestNumber
}

// Add adds a recorded part as a run of the default branch, whatever its own branch is called.
func (h *History) Add(part *gate.RecordedPart) {
	origin := part.Origin
	origin.Branch = ""
	run := health.NewRun(origin, "")

	ran := 0
	for _, r := range part.Results {
		if r.Outcome != result.Skipped {
			run.Add(h.numberOf(r), r)
			ran++
		}
	}
	run.Outage = health.IsOutage(len(run.Failures), ran)
	h.Runs = append(h.Runs, run)
}

// numberOf returns the number of a result's test. A test that is new to the history gets the next one.
func (h *History) numberOf(r *result.Result) health.TestNumber {
	if test := h.known.Find(r.Test, r.Project); test != nil {
		return h.numbers[test]
	}
	if h.numbers == nil {
		h.numbers = map[*result.Result]health.TestNumber{}
	}

	test := &result.Result{Test: r.Test, Project: r.Project}
	number := health.TestNumber(len(h.Tests))
	h.Tests = append(h.Tests, test)
	h.numbers[test] = number
	h.known.Repeat(test)
	return number
}
