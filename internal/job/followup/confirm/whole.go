package confirm

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// checkWhole makes sure that a clean run was not clean for running less.
func (u *unit) checkWhole(clean *result.Unit, matches *rule.Matches) {
	ran := index(clean.Results)
	for _, r := range u.Results {
		again := ran.Find(r.Test, r.Project)
		passedAgain := again != nil && again.Outcome == result.Passed
		if !passedAgain && slices.ContainsFunc(u.hung, r.Equal) {
			u.fail(r.Name()+" never ended, and did not pass when run again", "")
			continue
		}
		if again == nil && u.mustRunAgain(r, clean) {
			u.fail("the confirming run proves nothing, since it left out "+r.Name(), "")
			return
		}
	}

	for _, results := range u.earlier {
		if lost := u.lostSubtest(results, ran, matches); lost != nil {
			u.fail("the confirming run proves nothing, since it left out "+lost.Name(),
				"If that subtest is created only after a quarantined test has run, quarantine its parent too.")
			return
		}
	}
}

// mustRunAgain reports whether a clean run has to have a result under a test's own name. Subtests are left to lostSubtest.
func (u *unit) mustRunAgain(r *result.Result, clean *result.Unit) bool {
	if _, isSubtest := r.Parent(); isSubtest {
		return false
	}
	// A cached run shows a Ginkgo suite as one test, and any other run shows its specs.
	becameSpecs := slices.ContainsFunc(clean.Suites, func(suite *result.Result) bool { return suite.Equal(r.Test) })
	return !becameSpecs && !u.mayBeAbsent(r)
}

// index makes results easy to find. They are copies, since a builder joins results of one name.
func index(results []*result.Result) *result.Builder {
	var all result.Builder
	for _, r := range results {
		all.Repeat(new(*r))
	}
	return &all
}

// mayBeAbsent reports whether a test was meant to be left out.
func (u *unit) mayBeAbsent(r *result.Result) bool {
	return r.Withheld || slices.ContainsFunc(u.without, r.Within)
}

// lostSubtest returns a Go subtest that an earlier run had and the clean run lacks, or nil.
// Names may hold a port or a random word, so a new subtest of the same parent stands in for one that is gone.
func (u *unit) lostSubtest(earlier []*result.Result, clean *result.Builder, matches *rule.Matches) *result.Result {
	before := index(earlier)
	newSubtests := map[string]int{} // These are counted by the parent's ID.
	for _, r := range clean.Results {
		parent, isSubtest := r.Parent()
		if isSubtest && before.Find(r.Test, r.Project) == nil {
			newSubtests[parent.ID()]++
		}
	}

	for _, r := range earlier {
		parent, isSubtest := r.Parent()
		ranBefore := r.Style == result.StyleGo && isSubtest && r.Outcome != result.Skipped
		if !ranBefore || u.mayBeAbsent(r) || clean.Find(r.Test, r.Project) != nil {
			continue
		}
		if clean.Find(parent, r.Project) == nil {
			continue // The parent is gone too, and is judged in its turn.
		}
		parentBefore := before.Find(parent, r.Project)
		if parentBefore != nil && parentBefore.Fails() && matches.Covers(parentBefore) {
			continue // The parent's entry covers all that is in it.
		}
		if newSubtests[parent.ID()] == 0 {
			return r
		}
		newSubtests[parent.ID()]--
	}
	return nil
}
