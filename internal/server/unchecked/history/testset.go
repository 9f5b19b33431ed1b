package history

import (
	"maps"
	"slices"
	"sort"

	"sickbay/internal/core/health"
	"sickbay/internal/server/store"
)

// A TestSet numbers some of a catalog's tests, each in one project, for package health.
type TestSet struct {
	// Tests holds the first case of each test.
	Tests []*store.Case
	// Cases holds the numbers of all their cases, in order, and testOf has the test of each of those.
	Cases  []int
	testOf []health.TestNumber
}

// NewTestSet returns the set of some tests, each of which it takes as its FirstInProject.
func NewTestSet(catalog store.Catalog, firstsInProject map[int]bool) TestSet {
	var set TestSet
	firsts := slices.Sorted(maps.Keys(firstsInProject))
	for _, first := range firsts {
		set.Tests = append(set.Tests, &catalog.Cases[first])
		for _, n := range catalog.NumbersOf(catalog.Cases[first].ID) {
			if catalog.Cases[n].FirstInProject == first {
				set.Cases = append(set.Cases, n)
			}
		}
	}

	slices.Sort(set.Cases)
	for _, n := range set.Cases {
		test, _ := slices.BinarySearch(firsts, catalog.Cases[n].FirstInProject)
		set.testOf = append(set.testOf, health.TestNumber(test))
	}
	return set
}

// Only returns a set with the same numbering, in which Each visits just the tests that are wanted.
func (s TestSet) Only(wanted func(health.TestNumber) bool) TestSet {
	isUnwanted := func(test health.TestNumber) bool { return !wanted(test) }
	if !slices.ContainsFunc(s.testOf, isUnwanted) {
		return s
	}

	narrowed := TestSet{Tests: s.Tests}
	for i, test := range s.testOf {
		if wanted(test) {
			narrowed.Cases = append(narrowed.Cases, s.Cases[i])
			narrowed.testOf = append(narrowed.testOf, test)
		}
	}
	return narrowed
}

// Each visits the set's tests that a part really executed, with their positions among its results.
func (s TestSet) Each(p *store.Part, visit func(test health.TestNumber, span *store.Span, position int)) {
	next := 0
	for i := range p.Spans {
		span := &p.Spans[i]
		if !span.Ran() {
			continue
		}

		// Most spans start where the last one ended, and need no search.
		isPastSpan := next > 0 && s.Cases[next-1] >= span.From
		isShortOfSpan := next < len(s.Cases) && s.Cases[next] < span.From
		if isPastSpan || isShortOfSpan {
			next = sort.SearchInts(s.Cases, span.From)
		}
		for ; next < len(s.Cases) && s.Cases[next] < span.To; next++ {
			visit(s.testOf[next], span, span.PositionOf(s.Cases[next]))
		}
	}
}
