package gojson

import (
	"maps"
	"slices"

	"sickbay/internal/core/result"
)

// finish completes the unit with the package's closing event, whose Action is
// empty if there was none, and returns the results.
func (r *run) finish(end Line) []*result.Result {
	hasEnd := end.Action != ""
	passed := end.Action == "pass" || end.Action == "skip"

	r.dropTestsThatDidNotHang(hasEnd, passed)
	// A process that dies fails, and prints a stack.
	printedNoStack := r.afterTests && r.death != nil && r.death.firstStack() == ""
	if len(r.open) == 0 && (passed || printedNoStack) {
		r.death = nil
	}
	crashed := r.recordCrash()
	results := r.results()

	switch {
	case !hasEnd:
		r.failPackage("the package has no result: its process ended early, or the stream was cut")
	case r.signal != "" && !passed:
		r.failPackage("the test binary was ended by a " + r.signal)
	case crashed:
		return results // The crash says why the package failed.
	case slices.ContainsFunc(results, (*result.Result).Fails):
		r.unit.Remarks = append(r.unit.Remarks, r.teardownRemarks...)
	case !passed || r.summaryFails:
		r.failPackage("the package failed, but none of its tests did")
	default:
		r.unit.Clean = true
	}
	return results
}

// dropTestsThatDidNotHang closes the tests that are still open for another reason than a crash.
func (r *run) dropTestsThatDidNotHang(hasEnd, passed bool) {
	for _, t := range r.open {
		endsWithoutEvent := t.isBenchmark() && (passed || r.afterTests)
		if endsWithoutEvent || t.isInner() || t.hasPassedAncestor() {
			r.close(t)
		}
	}

	if passed && r.afterTests && r.printedPass {
		r.giveUpOpenTests()
	}

	// The go command says that the binary passed, but the binary's output stopped within a test.
	outputStopped := !hasEnd && r.lastHeard != "" && r.open[r.lastHeard] == nil
	if outputStopped {
		r.unit.LastHeard = r.lastHeard
		clear(r.open)
	}
}

// giveUpOpenTests is for a binary that ran to its end and passed. Its tests have all ended, but some lines
// that said so were lost: TestMain turned their markers off, or a child process died in the name of one.
func (r *run) giveUpOpenTests() {
	for _, name := range slices.Sorted(maps.Keys(r.open)) {
		r.unit.Unrecorded = append(r.unit.Unrecorded, result.Error{
			Scope:   r.unit.Name,
			Message: "the end of " + name + " was lost in the output, and the tests after it with it",
		})
	}
	clear(r.open)
}

// hasPassedAncestor reports whether a test that an open test is part of has passed.
// That test would not have done so before a real subtest had ended.
func (t *test) hasPassedAncestor() bool {
	for outer := t.parent; outer != nil; outer = outer.parent {
		if outer.result != nil && outer.result.Outcome == result.Passed {
			return true
		}
	}
	return false
}

// results returns the results of the real tests, in the order in which they ended,
// and tells the unit what else is known of those tests.
func (r *run) results() []*result.Result {
	r.dropInnerTests()
	markConcurrent(r.ended)

	r.numberGenerated()

	var all result.Builder
	for _, t := range r.ended {
		t.result.Cached = r.cached
		all.Repeat(t.result)
		if t.result.Outcome == result.Skipped {
			joined := all.Find(t.result.Test, "")
			r.unit.SkipPlaces[joined] = append(r.unit.SkipPlaces[joined], t.places...)
		}
		if t.ranSuite {
			r.unit.Suites = append(r.unit.Suites, t.result)
		}
	}
	return all.Results
}

// dropInnerTests forgets the tests that turned out to be inner ones after they had ended, with their remarks.
func (r *run) dropInnerTests() {
	isOfInnerTest := map[*result.Result]bool{}
	for _, t := range r.ended {
		if t.isInner() {
			isOfInnerTest[t.result] = true
		}
	}
	r.ended = slices.DeleteFunc(r.ended, (*test).isInner)
	r.unit.Remarks = slices.DeleteFunc(r.unit.Remarks, func(remark result.Remark) bool { return isOfInnerTest[remark.By] })
}

// failPackage records an error outside tests, with the output from outside tests as its detail.
func (r *run) failPackage(message string) {
	r.unit.Errors = append(r.unit.Errors, result.Error{Scope: r.unit.Name, Message: message, Detail: r.output.String()})
}

// numberGenerated tells apart the tests whose names differ only in generated values.
// It goes by the order of starting, since parallel tests end in any order.
//
// Under -count or -cpu the same tests come again with new values, so each round of them is numbered afresh.
func (r *run) numberGenerated() {
	if !slices.ContainsFunc(r.ended, func(t *test) bool { return t.result.HasGeneratedName() }) {
		return
	}
	started := slices.SortedFunc(slices.Values(r.ended), func(a, b *test) int { return a.number - b.number })

	startsOf := map[string]int{}
	roundOf := map[*test]int{}
	byRound := map[int][]*result.Result{}
	for _, t := range started {
		if t.parent == nil {
			roundOf[t] = startsOf[t.name]
			startsOf[t.name]++
		} else {
			roundOf[t] = roundOf[t.parent]
		}
		byRound[roundOf[t]] = append(byRound[roundOf[t]], t.result)
	}
	for _, results := range byRound {
		result.KeepAllApart(results)
	}
}
