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
	"sickbay/internal/server/unchecked/change"
	"sickbay/internal/server/unchecked/history"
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

// importedRenames returns the renames of some lines, by suite. It leaves out a former ID that a trusted run here has
// beside another of the test's IDs, since a failure of one beside a pass of the other would look like a flake.
func (s Service) importedRenames(ctx context.Context, lines []importedLine) (map[string][]change.Rename, error) {
	tests := map[string][]*api.ExportedTest{}
	for _, line := range lines {
		if line.Test != nil && len(line.Test.FormerIDs) > 0 {
			tests[line.Test.Suite] = append(tests[line.Test.Suite], line.Test)
		}
	}

	renames := map[string][]change.Rename{}
	for suite, renamed := range tests {
		distinct, err := s.distinctTests(ctx, suite, renamed)
		if err != nil {
			return nil, err
		}
		for _, test := range renamed {
			for _, id := range test.FormerIDs {
				if !distinct[id] {
					renames[suite] = append(renames[suite], change.Rename{OldID: id, Present: test.Named.Model()})
				}
			}
		}
	}
	return renames, nil
}

// distinctTests returns those former IDs of some exported tests that this history's runs show to be other tests.
func (s Service) distinctTests(ctx context.Context, suite string, tests []*api.ExportedTest) (map[string]bool, error) {
	var pairs [][2]string
	for _, test := range tests {
		for i, id := range test.FormerIDs {
			pairs = append(pairs, [2]string{id, test.ID})
			for _, other := range test.FormerIDs[:i] {
				pairs = append(pairs, [2]string{id, other})
			}
		}
	}
	index, err := history.NewReader(s.store, s.now).Tests(ctx, suite, nil)
	if err != nil {
		return nil, err
	}
	renames := index.Renames()
	isJoined := func(pair [2]string) bool { return renames.PresentID(pair[0]) == renames.PresentID(pair[1]) }
	pairs = slices.DeleteFunc(pairs, isJoined)
	runs, err := index.RunsWithBoth(ctx, pairs)
	if err != nil {
		return nil, err
	}

	distinct := map[string]bool{}
	for i, run := range runs {
		if run != "" {
			distinct[pairs[i][0]] = true
		}
	}
	return distinct, nil
}

// addRenames takes an export's renames, but not of an ID that this history has given to a test already, or taken back.
func (s Service) addRenames(ctx context.Context, w store.Writer, suite string, exported []change.Rename) error {
	tx, err := change.Begin(ctx, w, suite, s.now())
	if err != nil {
		return err
	}
	renames, err := w.Renames(ctx, suite)
	if err != nil {
		return err
	}
	decisions, err := tx.RenameDecisions(ctx)
	if err != nil {
		return err
	}

	var fresh []change.Rename
	for _, r := range exported {
		if present, renamedSince := renames[r.Present.ID]; renamedSince {
			r.Present = present
		}
		_, isTaken := renames[r.OldID]
		if isTaken || r.OldID == r.Present.ID || decisions[r.OldID].Undone {
			continue
		}
		renames.Add(r.OldID, r.Present)
		fresh = append(fresh, r)
	}
	if len(fresh) == 0 {
		return nil
	}
	return tx.JoinTests(ctx, fresh)
}

// addTriage files an export's note under the ID that its test has here.
func addTriage(ctx context.Context, w store.Writer, note model.Triage) error {
	renames, err := w.Renames(ctx, note.Suite)
	if err != nil {
		return err
	}
	note.TestID = renames.PresentID(note.TestID)
	return w.AddTriage(ctx, note)
}
