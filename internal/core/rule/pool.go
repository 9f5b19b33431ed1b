package rule

import (
	"reflect"
	"slices"

	"sickbay/internal/core/result"
)

// A Pool holds what matching needs to know of a run's results, for a run whose parts each have their own rules.
// It goes through the results once, where a Match for each part would go through all of them each time.
type Pool struct {
	// fits holds the tests that each selector fits, as in Matches.
	fits map[Selector][]result.Test
	// failed are the results that failed an attempt.
	failed []*result.Result

	// lastCount is kept since the parts of a run seldom differ in any but their evidence rules.
	lastCount *failingCount
}

// A failingCount is how many tests failed that none of some rules covers.
type failingCount struct {
	rules   []*Rule
	failing int
}

// NewPool returns the pool of some results. It must be given every rule that it will be asked to match.
func NewPool(rules []*Rule, results []*result.Result) *Pool {
	pool := &Pool{fits: map[Selector][]result.Test{}}

	var distinct []*Rule
	for _, rule := range rules {
		if _, seen := pool.fits[rule.Selector]; !seen {
			pool.fits[rule.Selector] = nil
			distinct = append(distinct, &Rule{Selector: rule.Selector})
		}
	}
	for rule, tests := range Match(distinct, results).fits {
		pool.fits[rule.Selector] = tests
	}

	for _, r := range results {
		if r.FailedAnAttempt() {
			pool.failed = append(pool.failed, r)
		}
	}
	return pool
}

// Match returns what the function Match would for some rules and the pool's results.
func (p *Pool) Match(rules []*Rule) *Matches {
	m := &Matches{index: newRuleIndex(rules), fits: map[*Rule][]result.Test{}}
	for _, rule := range rules {
		m.fits[rule] = p.fits[rule.Selector]
	}

	if slices.ContainsFunc(rules, (*Rule).OnEvidence) {
		m.failing = p.countFailing(withoutEvidence(rules))
	}
	return m
}

// countFailing returns how many of the pool's tests failed, apart from those that some rules cover.
func (p *Pool) countFailing(rules []*Rule) int {
	alreadyCounted := p.lastCount != nil && reflect.DeepEqual(p.lastCount.rules, rules)
	if !alreadyCounted {
		p.lastCount = &failingCount{rules: rules, failing: countUncovered(p.Match(rules), p.failed)}
	}
	return p.lastCount.failing
}
