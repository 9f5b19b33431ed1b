package transfer

import (
	"context"
	"maps"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// exportedTests returns what a suite's parts do not say of its tests: former IDs, and the cases that outlived their runs.
func exportedTests(ctx context.Context, db *store.Store, suite string) ([]*api.ExportedTest, error) {
	renames, err := db.Renames(ctx, suite)
	if err != nil {
		return nil, err
	}
	cases, err := db.CasesOutsideRuns(ctx, suite)
	if err != nil {
		return nil, err
	}

	byID := map[string]*api.ExportedTest{}
	line := func(test model.Named) *api.ExportedTest {
		if byID[test.ID] == nil {
			byID[test.ID] = &api.ExportedTest{Suite: suite, Named: api.NamedOf(test)}
		}
		return byID[test.ID]
	}
	for _, formerIDs := range renames.FormerIDs() {
		line(renames[formerIDs[0]]).FormerIDs = formerIDs
	}
	for _, c := range cases {
		test := line(c.Named())
		test.Cases = append(test.Cases, c.Case)
	}

	var tests []*api.ExportedTest
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		tests = append(tests, byID[id])
	}
	return tests, nil
}

// addCases gives a suite's catalog the cases of an exported test, if the line is of one.
func (s Service) addCases(ctx context.Context, test *api.ExportedTest) error {
	if test == nil {
		return nil
	}
	if slices.ContainsFunc(test.Cases, func(c result.Case) bool { return len(c.Path) == 0 }) {
		return refusal.Invalid("a case of the test %.40q has no path", test.ID)
	}
	return s.store.AddCases(ctx, test.Suite, test.Cases)
}

// addFormerIDs takes an exported test's former IDs, but not one that this history has already given to a test.
func addFormerIDs(ctx context.Context, w store.Writer, test *api.ExportedTest) error {
	if _, err := w.LockSuite(ctx, test.Suite); err != nil {
		return err
	}
	renames, err := w.Renames(ctx, test.Suite)
	if err != nil {
		return err
	}
	present, renamedSince := renames[test.ID]
	if !renamedSince {
		present = test.Named.Model()
	}

	before := len(renames)
	for _, id := range test.FormerIDs {
		if id != present.ID && renames.PresentID(id) == id {
			renames.Add(id, present)
		}
	}
	if len(renames) == before {
		return nil
	}
	return w.SaveRenames(ctx, test.Suite, renames)
}
