package history

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/move"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// NameTests gives each of a snapshot's rules the case of its test, by which a job can tell where that has moved.
func (r Reader) NameTests(ctx context.Context, suite string, snapshot model.Snapshot) error {
	if !slices.ContainsFunc(snapshot.Rules, func(q model.Rule) bool { return q.TestID != "" }) {
		return nil
	}
	catalog, err := r.store.Catalog(ctx, suite)
	if err != nil {
		return err
	}

	var families map[string]result.Case
	for i, q := range snapshot.Rules {
		if own := recordedAs(catalog, q.TestID); own != nil {
			snapshot.Rules[i].Case = own
			continue
		}
		if q.TestID == "" {
			continue
		}
		if families == nil {
			families = familiesOf(catalog, snapshot.Rules)
		}
		if family, found := families[q.TestID]; found {
			snapshot.Rules[i].Case = &family
		}
	}
	return nil
}

// recordedAs returns a case with the very name that has an ID, or nil.
func recordedAs(catalog store.Catalog, id string) *result.Case {
	for _, n := range catalog.NumbersOf(id) {
		if c := catalog.Cases[n]; c.RecordedID == id {
			return &c.Case
		}
	}
	return nil
}

// familiesOf returns, by ID, the tests in some rules' scopes that have parameter sets or subtests.
func familiesOf(catalog store.Catalog, rules []model.Rule) map[string]result.Case {
	scopes := map[string]bool{}
	for _, q := range rules {
		scopes[q.Scope] = true
	}
	families := map[string]result.Case{}
	for n := range catalog.Cases {
		if c := &catalog.Cases[n]; scopes[c.Scope] {
			for _, family := range withOuterTests(c.Case)[1:] {
				families[family.Test().ID()] = family
			}
		}
	}
	return families
}

// withOuterTests returns a case, and one for each test that it is a parameter set or a subtest of.
func withOuterTests(c result.Case) []result.Case {
	cases := []result.Case{c}
	outer := c.With(result.Passed)
	for parent, has := outer.Parent(); has; parent, has = parent.Parent() {
		outer.Test = parent
		cases = append(cases, result.NewCase(outer))
	}
	return cases
}

// A MovedTest is a recorded test, or one that has recorded parameter sets, and what some moves make of it.
type MovedTest struct {
	Old, Present result.Case
	By           move.Move
	// Member is the ID of the recorded test that showed it: its own, or that of a parameter set or subtest.
	Member string
}

// Moved returns what some moves make of each name in each project, former ones included.
func (x TestIndex) Moved(moves move.Set) (moved []MovedTest) {
	for n := range x.catalog.Cases {
		first := &x.catalog.Cases[n]
		if first.FirstAsRecorded != n || first.IsLost() {
			continue
		}
		for _, old := range withOuterTests(x.current(first)) {
			if present, by, hasMoved := moves.Follow(old); hasMoved {
				moved = append(moved, MovedTest{Old: old, Present: present, By: by, Member: first.RecordedID})
			}
		}
	}
	return moved
}

// FormerCases returns a case of each recorded name that a test has had before its present one, oldest first.
func (x TestIndex) FormerCases(test model.Test) (cases []result.Case) {
	if len(test.FormerIDs) == 0 {
		return nil
	}
	listed := map[string]bool{}
	for _, n := range x.catalog.NumbersOf(test.ID) {
		if c := &x.catalog.Cases[n]; c.HasFormerName() && !listed[c.RecordedID] {
			listed[c.RecordedID] = true
			cases = append(cases, c.Case)
		}
	}
	return cases
}
