package rule

import (
	"slices"
	"strings"

	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
)

// An Offer is the entry that a verdict suggests for a failure.
type Offer struct {
	Selector Selector
	// Test is the test that the selector picks: the one that failed, or one that it is a part of.
	Test result.Test
}

// Offers returns the offer for each of some failures, or nil where there is none that would work.
// Failures that one entry is to excuse have the same offer.
//
// A runner knows a test only by its real name. So for a test whose name was redacted, the offer is for the nearest test
// that it is a part of. And where many subtests or parameter sets of one test fail, it is for that test.
func Offers(failures, all []*result.Result) []*Offer {
	tests := make([]result.Test, len(failures))
	for i, r := range failures {
		tests[i] = nearestUnredacted(r.Test)
	}
	widenToParents(tests, all)

	var distinct []*result.Result
	positions := map[string]int{}
	for _, test := range tests {
		if _, seen := positions[test.ID()]; !seen {
			positions[test.ID()] = len(distinct)
			distinct = append(distinct, &result.Result{Test: test})
		}
	}

	ofDistinct := offersFor(distinct, all)
	offers := make([]*Offer, len(tests))
	for i, test := range tests {
		offers[i] = ofDistinct[positions[test.ID()]]
	}
	return offers
}

// manyEntries is the least number of entries that one for their parent is offered in place of.
const manyEntries = 3

// widenToParents puts a parent in the place of all the tests within it, wherever those are many.
// It starts with the innermost parents, so that an offer is no wider than it has to be.
func widenToParents(tests []result.Test, all []*result.Result) {
	for _, family := range familiesOf(tests, all) {
		entries := map[string]bool{}
		for _, position := range family.members {
			entries[tests[position].ID()] = true
		}

		// A parent that needs an entry of its own covers its subtests with it.
		if len(entries) >= manyEntries || entries[family.parent.ID()] {
			for _, position := range family.members {
				tests[position] = family.parent
			}
		}
	}
}

// A family is a parent, and the positions of the tests that are that parent or lie within it.
type family struct {
	parent  result.Test
	members []int
}

// familiesOf returns a family for each of some tests, and for each test that they lie within, innermost first.
func familiesOf(tests []result.Test, all []*result.Result) []*family {
	// A slash in the name of a Go subtest only seems to start another, which no run has.
	failedGoTests := map[string]bool{}
	for _, r := range all {
		if r.Style == result.StyleGo && r.FailedAnAttempt() {
			failedGoTests[r.ID()] = true
		}
	}

	var families []*family
	byID := map[string]*family{}
	for position, test := range tests {
		for outer, exists := test, true; exists; outer, exists = outer.Parent() {
			id := outer.ID()
			onlySeeming := outer.Style == result.StyleGo && len(outer.Path) > 1 && !failedGoTests[id]
			if onlySeeming {
				continue
			}
			if byID[id] == nil {
				byID[id] = &family{parent: outer}
				families = append(families, byID[id])
			}
			byID[id].members = append(byID[id].members, position)
		}
	}

	slices.SortStableFunc(families, func(a, b *family) int { return len(b.parent.Path) - len(a.parent.Path) })
	return families
}

// offersFor returns an offer that picks each of some different tests, or nil where there is none.
func offersFor(tests, all []*result.Result) []*Offer {
	offers := make([]*Offer, len(tests))
	var unscoped []*Rule
	var unscopedPositions []int
	for i, selector := range Selectors(tests, all) {
		test := tests[i].Test
		if HasRedactedName(test) {
			continue
		}
		if !strings.Contains(test.Scope, redact.Mark) {
			offers[i] = &Offer{Selector: selector, Test: test}
			continue
		}

		// An ID depends on the scope too. So with a redacted scope only the name is left, if it fits no other test.
		if isTypable(test.Name()) && len(unscoped) < mostByName {
			unscoped = append(unscoped, &Rule{Selector: Selector{Test: test.Lasting().Name()}})
			unscopedPositions = append(unscopedPositions, i)
		}
	}

	matches := Match(unscoped, all)
	for i, rule := range unscoped {
		if len(matches.Fits(rule)) == 1 {
			position := unscopedPositions[i]
			offers[position] = &Offer{Selector: rule.Selector, Test: tests[position].Test}
		}
	}
	return offers
}

// nearestUnredacted returns a test if its name is whole, or else the nearest test around it whose name is whole.
// If there is none, it returns the outermost test.
func nearestUnredacted(test result.Test) result.Test {
	for HasRedactedName(test) {
		parent, hasParent := test.Parent()
		if !hasParent {
			break
		}
		test = parent

		// The slashes of a URL only seem to start Go subtests: "https://" gives the titles "https:" and "".
		last := len(test.Path) - 1
		endsInURLScheme := test.Style == result.StyleGo && last > 1 && test.Path[last] == ""
		if endsInURLScheme {
			test.Path = test.Path[:last-1]
		}
	}
	return test
}
