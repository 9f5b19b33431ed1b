package history

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// A TestSet numbers some of a catalog's tests, each in one project, for package detect.
type TestSet struct {
	// Tests holds the first case of each.
	Tests []*store.Case
	// Cases holds the numbers of all their cases, in order, and of has the test of each.
	Cases []int
	of    []health.TestNumber
}

func NewTestSet(catalog store.Catalog, twins map[int]bool) (r TestSet) {
	firsts := slices.Sorted(maps.Keys(twins))
	for _, twin := range firsts {
		r.Tests = append(r.Tests, &catalog.Cases[twin])
		for _, n := range catalog.NumbersOf(catalog.Cases[twin].ID) {
			if catalog.Cases[n].FirstInProject == twin {
				r.Cases = append(r.Cases, n)
			}
		}
	}
	slices.Sort(r.Cases)
	for _, n := range r.Cases {
		test, _ := slices.BinarySearch(firsts, catalog.Cases[n].FirstInProject)
		r.of = append(r.of, health.TestNumber(test))
	}
	return r
}

// Only returns the roll for which each visits just some tests.
func (r TestSet) Only(wanted func(health.TestNumber) bool) TestSet {
	if !slices.ContainsFunc(r.of, func(t health.TestNumber) bool { return !wanted(t) }) {
		return r
	}
	some := TestSet{Tests: r.Tests}
	for i, t := range r.of {
		if wanted(t) {
			some.Cases, some.of = append(some.Cases, r.Cases[i]), append(some.of, t)
		}
	}
	return some
}

// Each visits the roll's tests that a part really executed, with their positions among its results.
func (r TestSet) Each(p *store.Part, visit func(t health.TestNumber, s *store.Span, position int)) {
	i := 0
	for j := range p.Spans {
		s := &p.Spans[j]
		if !s.Ran() {
			continue
		}
		if i > 0 && r.Cases[i-1] >= s.From || i < len(r.Cases) && r.Cases[i] < s.From { // most spans start where the last one ended
			i = sort.SearchInts(r.Cases, s.From)
		}
		for ; i < len(r.Cases) && r.Cases[i] < s.To; i++ {
			visit(r.of[i], s, s.Position+r.Cases[i]-s.From)
		}
	}
}

// A Timeline is some of a suite's history, in the terms of package detect.
type Timeline struct {
	TestSet
	Catalog store.Catalog
	// Runs are the trusted ones, oldest first.
	Runs []*health.Run
	// Losses has the failures of all runs since a time, by test.
	Losses      map[health.TestNumber][]Loss
	lossesSince time.Time
}

// A Loss is what one failure cost.
type Loss struct {
	Signature result.Signature
	// Blocked is the CI run, if the failure blocked it.
	Blocked string
	Micros  int64
}

// A Selection says what a timeline is of.
type Selection struct {
	store.Query
	// Failed picks the tests that failed an attempt, and IDs picks tests whatever they did.
	Failed    bool
	IDs       []string
	ExceptRun string
	// LossesSince, if set, asks for what the failures from then on cost.
	LossesSince time.Time
}

// Timeline reads one. It checks no rights.
func (s Reader) Timeline(ctx context.Context, suite model.Suite, which Selection) (_ *Timeline, err error) {
	var parts []*store.Part
	twins := map[int]bool{}
	which.Suite, which.WithFailures = suite.ID, true
	for p, err := range s.store.Parts(ctx, which.Query) {
		if err != nil {
			return nil, err
		}
		if p.Head.Origin.Run == which.ExceptRun {
			continue
		}
		parts = append(parts, p)
		for _, span := range p.Spans {
			for n := span.From; n < span.To && which.Failed && span.Outcome < result.Passed; n++ {
				twins[p.Catalog.Cases[n].FirstInProject] = true
			}
		}
	}
	t := &Timeline{Losses: map[health.TestNumber][]Loss{}, lossesSince: which.LossesSince}
	if t.Catalog, err = s.store.Catalog(ctx, suite.ID); err != nil {
		return nil, err
	}
	for _, id := range which.IDs {
		for _, n := range t.Catalog.NumbersOf(id) {
			twins[t.Catalog.Cases[n].FirstInProject] = true
		}
	}
	t.TestSet = NewTestSet(t.Catalog, twins)
	cutShort := attemptsCutShort(parts)
	for _, attempt := range attempts(parts) {
		t.add(attempt, suite.Trunk(), cutShort)
	}
	return t, nil
}

// Log returns one of the runs that a filter lets through.
func (t *Timeline) Log(reads func(*health.Run) bool) *health.Log {
	log := &health.Log{}
	for _, run := range t.Runs {
		if reads(run) {
			log.Add(run)
		}
	}
	return log
}

// InProject names one of the timeline's tests.
func (t *Timeline) InProject(test health.TestNumber, notes model.Annotations) model.InProject {
	return model.InProject{Described: notes.Describe(t.Tests[test].Named()), Project: t.Tests[test].Project}
}
