package query

import (
	"context"
	"maps"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// A Timing is how long a test usually takes in one project.
type Timing struct {
	// Case is the test as it was last seen.
	result.Case
	Micros int64
	// Step is that of the command that last ran it.
	Step string
}

// timedRuns is how many of the latest complete runs timings come from.
const timedRuns = 7

// Timings returns the median durations of the tests in recent runs: of the default branch and a
// variant where there are such, and else of any branch, and then of any variant.
func (s Service) Timings(ctx context.Context, name, variant string) ([]Timing, error) {
	if err := access.Require(ctx, model.RoleRead, name); err != nil {
		return nil, err
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return nil, err
	}

	choices := []store.Query{
		{Suite: name, Branch: suite.Trunk(), Variant: &variant},
		{Suite: name, Variant: &variant},
		{Suite: name},
	}
	for _, choice := range choices {
		parts, err := s.timedParts(ctx, choice)
		if err != nil {
			return nil, err
		}
		if len(parts) > 0 {
			return s.medianTimings(ctx, parts)
		}
	}
	return nil, nil
}

// timedParts returns the deciding parts of the latest complete runs that a query picks, newest run first.
func (s Service) timedParts(ctx context.Context, q store.Query) (parts []*store.Part, _ error) {
	seen := 0
	complete := 0
	for run, err := range s.history.EachRun(ctx, q) {
		if err != nil {
			return nil, err
		}
		if seen == history.LookBack || complete == timedRuns {
			break
		}
		seen++
		if run.Complete() {
			complete++
			parts = append(parts, run.Deciding...)
		}
	}
	return parts, nil
}

// medianTimings takes parts newest first, and returns a timing for each test that ran in them.
func (s Service) medianTimings(ctx context.Context, parts []*store.Part) (timings []Timing, _ error) {
	// Tests are known by FirstInProject here. testOf has the test of each cell.
	latest := map[int]Timing{}
	var cells []store.Cell
	var testOf []int
	for _, p := range parts {
		for _, span := range p.Spans {
			if !span.Ran() {
				continue
			}
			for n := span.From; n < span.To; n++ {
				c := &p.Catalog.Cases[n]
				cells = append(cells, store.Cell{Part: p.Seq, Position: span.PositionOf(n)})
				testOf = append(testOf, c.FirstInProject)
				if _, seen := latest[c.FirstInProject]; !seen {
					latest[c.FirstInProject] = Timing{Case: c.Case, Step: p.Head.Origin.Step}
				}
			}
		}
	}

	micros, err := s.store.Durations(ctx, cells)
	if err != nil {
		return nil, err
	}
	durations := map[int][]int64{}
	for i, test := range testOf {
		durations[test] = append(durations[test], micros[i])
	}
	for _, test := range slices.Sorted(maps.Keys(durations)) {
		own := durations[test]
		slices.Sort(own)
		timing := latest[test]
		timing.Micros = own[len(own)/2]
		timings = append(timings, timing)
	}
	return timings, nil
}
