package history

import (
	"slices"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// A timelineFind is a hunt's find, for one of a timeline's tests.
type timelineFind struct {
	test      health.TestNumber
	run       *health.Run
	signature result.Signature
}

// findsPicked returns the finds of the tests that a selection picks. A find stands in for a failure.
func findsPicked(finds []model.TrunkFind, which Selection, catalog store.Catalog) []model.TrunkFind {
	if which.Failed {
		return finds
	}
	return slices.DeleteFunc(finds, func(find model.TrunkFind) bool {
		return !slices.ContainsFunc(which.IDs, func(id string) bool { return catalog.Renames.PresentID(id) == find.TestID })
	})
}

// addFinds takes in some finds, oldest first. The timeline has every one of their tests that a run has recorded.
// With unrecorded set it gains the others too, which only a hunt has seen.
func (t *Timeline) addFinds(finds []model.TrunkFind, unrecorded bool) {
	type testKey struct{ id, project string }
	numbers := map[testKey]health.TestNumber{}
	for number, test := range t.Tests {
		numbers[testKey{id: test.ID, project: test.Project}] = health.TestNumber(number)
	}

	for _, find := range finds {
		key := testKey{id: find.TestID, project: find.Test.Project}
		if _, isKnown := numbers[key]; !isKnown {
			if !unrecorded {
				continue
			}
			numbers[key] = health.TestNumber(len(t.Tests))
			t.Tests = append(t.Tests, &store.Case{Case: result.NewCase(find.Test.Result()), ID: find.TestID})
		}
		run := &health.Run{Build: find.Run, Branch: find.Branch, Commit: find.Commit, Started: find.At, OnDefaultBranch: true}
		t.finds = append(t.finds, timelineFind{test: t.HeadOf(numbers[key]), run: run, signature: find.Signature})
	}
}
