package history

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/store"
)

// KnownTests says what each of a suite's tests is now: which file it is in, and which tags it has.
//
// Anyone who may upload can add a case of a test with other tags or another file. So the trusted runs of
// the default branch decide. For a test that they do not have, no case is better than another, and one
// that is protected prevails.
type KnownTests struct {
	catalog store.Catalog
	// chosen has the case that stands for a test in a project, by Twin, where its cases differ.
	chosen map[int]*store.Case
}

// Known reads a suite's tests. The caller's own protection, which may be nil, counts beside the suite's.
// It checks no rights.
func (s Reader) Known(ctx context.Context, name string, own *rule.Protection) (KnownTests, error) {
	catalog, err := s.store.Catalog(ctx, name)
	if err != nil {
		return KnownTests{}, err
	}
	known := KnownTests{catalog: catalog, chosen: map[int]*store.Case{}}
	changed := changedTests(catalog)
	if len(changed) == 0 {
		return known, nil
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return KnownTests{}, err
	}
	onTrunk, err := s.casesOnTrunk(ctx, suite, catalog, changed)
	if err != nil {
		return KnownTests{}, err
	}
	protections := strictestFirst(suite.Protection, own)
	for _, numbers := range changed {
		for _, n := range numbers {
			if catalog.Cases[n].FirstInProject == n {
				known.chosen[n] = choose(catalog, onTrunk.candidates(n, numbers), protections)
			}
		}
	}
	return known, nil
}

// All returns a result, of no particular outcome, for each test in each project.
func (k KnownTests) All() (all []*result.Result) {
	for n := range k.catalog.Cases {
		if c := &k.catalog.Cases[n]; c.FirstInProject == n && !c.IsLost() {
			all = append(all, k.current(c))
		}
	}
	return all
}

// Of returns a result, of no particular outcome, for one test in each of its projects.
func (k KnownTests) Of(id string) (own []*result.Result) {
	for _, n := range k.catalog.NumbersOf(id) {
		if c := &k.catalog.Cases[n]; c.FirstInProject == n {
			own = append(own, k.current(c))
		}
	}
	return own
}

// current returns what a test is now in the project of its first case there.
func (k KnownTests) current(first *store.Case) *result.Result {
	chosen, differs := k.chosen[first.FirstInProject]
	if !differs {
		return first.With(result.Passed)
	}
	r := chosen.With(result.Passed)
	r.Project = first.Project
	return r
}

// changedTests returns the numbers of all cases of each test whose cases differ in more than their projects.
func changedTests(catalog store.Catalog) (changed [][]int) {
	listed := map[int]bool{}
	for n := range catalog.Cases {
		c := &catalog.Cases[n]
		if c.FirstOfTest == n || listed[c.FirstOfTest] {
			continue
		}
		first := &catalog.Cases[c.FirstOfTest]
		if c.File != first.File || c.Style != first.Style || !slices.Equal(c.Tags, first.Tags) {
			listed[c.FirstOfTest] = true
			changed = append(changed, catalog.NumbersOf(c.ID))
		}
	}
	return changed
}

// strictestFirst leaves out the protections that protect nothing.
func strictestFirst(protections ...*rule.Protection) []*rule.Protection {
	protections = slices.DeleteFunc(protections, func(p *rule.Protection) bool { return p == nil || p.Days == 0 })
	slices.SortFunc(protections, func(a, b *rule.Protection) int { return a.Days - b.Days })
	return protections
}

// choose returns the first of some cases that is protected, or else the first.
func choose(catalog store.Catalog, candidates []int, protections []*rule.Protection) *store.Case {
	if len(candidates) > 1 {
		for _, protection := range protections {
			for _, n := range candidates {
				if protection.Covers(catalog.Cases[n].With(result.Passed)) {
					return &catalog.Cases[n]
				}
			}
		}
	}
	return &catalog.Cases[candidates[0]]
}
