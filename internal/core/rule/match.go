package rule

import (
	"slices"

	"sickbay/internal/core/result"
)

// Matches holds which rules pick which results of a run.
// It takes all the results to know, since a name that fits two tests picks neither.
type Matches struct {
	index ruleIndex
	// fits holds the tests that each rule's selector fits, or the first maxFits of them.
	fits map[*Rule][]result.Test
	// failing is how many tests failed in the run. It is counted only if some rule has an evidence guard.
	failing int
}

// maxFits is how many of the tests that an ambiguous name fits are kept.
const maxFits = 10

// Match applies rules to the results of a run. Its cost grows with the sum of their numbers, and not their product.
func Match(rules []*Rule, results []*result.Result) *Matches {
	m := &Matches{index: newRuleIndex(rules), fits: map[*Rule][]result.Test{}}
	for _, r := range results {
		for _, c := range m.index.candidates(r) {
			rule := rules[c.position]
			if rule.narrowsTo(r) {
				m.fits[rule] = rule.withFit(m.fits[rule], c.test)
			}
		}
	}

	if slices.ContainsFunc(rules, (*Rule).OnEvidence) {
		m.failing = countFailing(rules, results)
	}
	return m
}

// Fits returns the tests that a rule's name or tag fits, or the first few of them.
func (m *Matches) Fits(rule *Rule) []result.Test {
	return m.fits[rule]
}

// An Obstacle is why a rule that names a test does not apply to it.
type Obstacle uint8

// The obstacles, from the farthest miss to the nearest.
const (
	Elsewhere    Obstacle = iota // The rule is for another scope or project.
	Ambiguous                    // The rule's name fits several tests.
	Protected                    // The test is protected, and the rule lasts too long.
	NotInherited                 // The failure is not the one that the base commit has.
	OtherFailure                 // The failure is not the one that the rule expects.
	Unconvincing                 // The failure does not meet the evidence conditions.
	NeverPassed                  // The test is a known flake, but has passed no attempt or rerun.
)

// A Miss is a rule that names a test, and what keeps the rule from applying.
type Miss struct {
	Rule     *Rule
	Obstacle Obstacle
	// Objection names the condition that was not met, for a rule with an evidence or inheritance guard.
	Objection string
}

// For returns the first rule whose selector and guard both hold for a result.
// If there is none, it returns the rule that came nearest to applying, if any names the test.
func (m *Matches) For(r *result.Result) (*Rule, *Miss) {
	var nearest *Miss
	for _, c := range m.index.candidates(r) {
		rule := m.index.rules[c.position]
		nothingToExcuse := rule.OnlyExcusesFailures() && !r.Fails()
		if nothingToExcuse || c.isUnmeasured(rule, r) || m.meansAnother(rule, r) {
			continue
		}

		miss, missed := m.whyMissed(rule, r)
		if !missed {
			return rule, nil
		}
		if nearest == nil || miss.Obstacle > nearest.Obstacle {
			nearest = new(miss)
		}
	}
	return nil, nearest
}

// whyMissed says what keeps a rule that names a result from applying to it, if anything does.
func (m *Matches) whyMissed(rule *Rule, r *result.Result) (miss Miss, missed bool) {
	if obstacle, found := m.selectorObstacle(rule, r); found {
		return Miss{Rule: rule, Obstacle: obstacle}, true
	}
	if !rule.expectsFailuresOf(r) {
		return Miss{Rule: rule, Obstacle: OtherFailure}, true
	}
	if rule.Inherited != nil {
		objection := rule.Inherited.objection(r)
		return Miss{Rule: rule, Obstacle: NotInherited, Objection: objection}, objection != ""
	}
	if rule.OnEvidence() {
		return rule.missOnEvidence(r, m.failing)
	}
	return Miss{}, false
}

// selectorObstacle says what keeps a rule that names a result from picking it, whatever the result's outcome.
func (m *Matches) selectorObstacle(rule *Rule, r *result.Result) (obstacle Obstacle, found bool) {
	switch {
	case !rule.narrowsTo(r):
		return Elsewhere, true
	case rule.Test != "" && len(m.fits[rule]) > 1:
		return Ambiguous, true
	case rule.leavesOutAsProtected(r):
		return Protected, true
	default:
		return 0, false
	}
}

// Picking returns the positions of all rules that pick a result, whatever their guards say.
func (m *Matches) Picking(r *result.Result) []int {
	var positions []int
	for _, c := range m.index.candidates(r) {
		rule := m.index.rules[c.position]
		_, hasObstacle := m.selectorObstacle(rule, r)
		if !hasObstacle && !c.isUnmeasured(rule, r) && !m.meansAnother(rule, r) {
			positions = append(positions, c.position)
		}
	}
	return positions
}

// Covers reports whether a rule applies to a result.
func (m *Matches) Covers(r *result.Result) bool {
	rule, _ := m.For(r)
	return rule != nil
}
