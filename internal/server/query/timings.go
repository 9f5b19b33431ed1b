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
	var parts []*store.Part
	for _, q := range []store.Query{{Branch: suite.Trunk(), Variant: &variant}, {Variant: &variant}, {}} {
		if q.Suite = name; err == nil && parts == nil {
			parts, err = s.timedParts(ctx, q)
		}
	}
	if err != nil {
		return nil, err
	}
	var cells []store.Cell
	var tests []*store.Case
	steps := map[int]string{}
	for _, p := range parts {
		for _, span := range p.Spans {
			for n := span.From; n < span.To && span.Ran(); n++ {
				cells, tests = append(cells, store.Cell{Part: p.Seq, Position: span.Position + n - span.From}), append(tests, &p.Catalog.Cases[n])
				if _, seen := steps[p.Catalog.Cases[n].FirstInProject]; !seen {
					steps[p.Catalog.Cases[n].FirstInProject] = p.Head.Origin.Step
				}
			}
		}
	}
	micros, err := s.store.Durations(ctx, cells)
	if err != nil {
		return nil, err
	}
	return medians(tests, micros, steps), nil
}

func (s Service) timedParts(ctx context.Context, q store.Query) (parts []*store.Part, _ error) {
	seen, complete := 0, 0
	for r, err := range s.history.EachRun(ctx, q) {
		if seen++; err != nil || seen > history.LookBack || complete == timedRuns {
			return parts, err
		}
		if r.Complete() {
			parts, complete = append(parts, r.Deciding...), complete+1
		}
	}
	return parts, nil
}

// medians takes results newest first, and gives each test as it was last seen.
func medians(tests []*store.Case, micros []int64, steps map[int]string) (timings []Timing) {
	latest, all := map[int]*store.Case{}, map[int][]int64{}
	for i, c := range slices.Backward(tests) {
		latest[c.FirstInProject], all[c.FirstInProject] = c, append(all[c.FirstInProject], micros[i])
	}
	for _, twin := range slices.Sorted(maps.Keys(all)) {
		slices.Sort(all[twin])
		timings = append(timings, Timing{latest[twin].Case, all[twin][len(all[twin])/2], steps[twin]})
	}
	return timings
}
