package rule

import (
	"cmp"
	"slices"

	"sickbay/internal/core/result"
)

// A ruleIndex finds the rules that name a result, without trying each rule on it.
type ruleIndex struct {
	rules []*Rule
	// These hold positions in rules, under the key by which a result looks them up.
	byTitle, byID, byTag map[string][]int
	// forAllTests holds the positions of the rules that pick every test.
	forAllTests []int
	// accented are the rules that name a test in letters that have several encodings.
	accented []*Rule
}

func newRuleIndex(rules []*Rule) ruleIndex {
	index := ruleIndex{rules: rules, byTitle: map[string][]int{}, byID: map[string][]int{}, byTag: map[string][]int{}}
	for position, rule := range rules {
		switch {
		case rule.All:
			index.forAllTests = append(index.forAllTests, position)
		case rule.Tag != "":
			index.byTag[rule.Tag] = append(index.byTag[rule.Tag], position)
		case result.IsID(rule.Test):
			index.byID[rule.Test] = append(index.byID[rule.Test], position)
		default:
			for title := range possibleLastTitles(rule.Test) {
				index.byTitle[title] = append(index.byTitle[title], position)
			}
			if hasAccents(rule.Selector) {
				index.accented = append(index.accented, rule)
			}
		}
	}
	return index
}

// A candidate is a rule that names a test. The rule's scope, project and guard have not been looked at yet.
type candidate struct {
	// position is the rule's place in the list of rules.
	position int
	// test is the test that the rule names: the result's own test, or one that the result is a subtest of.
	test result.Test
}

// candidates returns the rules that name a result's test or a test that it is part of, once each and in their order.
func (x *ruleIndex) candidates(r *result.Result) []candidate {
	if len(x.rules) == 0 {
		return nil
	}

	var found []candidate
	for _, position := range x.forAllTests {
		found = append(found, candidate{position: position, test: r.Test})
	}
	if len(x.byTag) > 0 {
		found = append(found, x.candidatesByTag(r)...)
	}
	found = x.appendNaming(found, r.Test)
	for outer, ok := r.Parent(); ok; outer, ok = outer.Parent() {
		found = x.appendNaming(found, outer)
	}

	// One rule may name both a test and its parent. The list is reversed so that the outermost of those is kept.
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.position, b.position) })
	return slices.CompactFunc(found, func(a, b candidate) bool { return a.position == b.position })
}

// appendNaming appends the rules that name exactly one test, by its name or by its ID.
func (x *ruleIndex) appendNaming(found []candidate, test result.Test) []candidate {
	found = x.appendWithNameOf(found, test, test)
	found = x.appendNamingGenerated(found, test)

	// An ID is a hash, which is too slow to compute when no rule has one.
	if len(x.byID) > 0 {
		for _, position := range x.byID[test.ID()] {
			found = append(found, candidate{position: position, test: test})
		}
	}
	return found
}

// candidatesByTag returns the rules for each tag that a result has.
func (x *ruleIndex) candidatesByTag(r *result.Result) []candidate {
	var found []candidate
	for tag := range Tags(r) {
		for _, position := range x.byTag[tag] {
			found = append(found, candidate{position: position, test: r.Test})
		}
	}
	return found
}

// isUnmeasured reports whether the candidate's rule is automatic, and names a result only as a subtest of its test or
// in another project. The monitor that made the rule has not measured that result, so the rule does not cover it.
func (c candidate) isUnmeasured(rule *Rule, r *result.Result) bool {
	return rule.Automatic && (r.Project != rule.Project || !c.test.Equal(r.Test))
}
