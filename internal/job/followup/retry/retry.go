// Package retry decides which failed tests get another attempt, and what those attempts mean. It does no I/O.
package retry

import (
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Schedule is the retries of one job.
type Schedule struct {
	// Pending are the tests that have yet to pass, and have attempts left.
	Pending []*result.Result
	// Warnings say what was not retried, and why.
	Warnings []string

	left      map[*result.Result]int
	attempts  map[*result.Result][]result.Attempt
	recovered []*result.Result
	// onEvidence marks the failures that a rule excuses once an attempt has passed, and vouched has those for which one has.
	onEvidence map[*result.Result]bool
	vouched    []*result.Result
	errors     []result.Error
}

// New plans to retry the failed tests that no rule picks, so many times, if they are all that blocks.
// A failure that the evidence would excuse gets the attempts that it needs in any case.
func New(part result.Part, snapshot rule.Snapshot, retries int) *Schedule {
	p := &Schedule{left: map[*result.Result]int{}, attempts: map[*result.Result][]result.Attempt{}, onEvidence: map[*result.Result]bool{}}
	if !slices.ContainsFunc(part.Results, (*result.Result).Fails) {
		return p
	}
	if !part.Proof.Excuses() {
		part.Proof = result.Confirmed // Proof is looked for after the retries, so its lack is not yet a reason to block.
	}
	v := gate.Judge(part, snapshot)
	matches := rule.Match(snapshot.Rules, part.Results)
	if retries > 0 {
		for _, r := range p.worthRetrying(v, matches) {
			p.left[r] = retries
		}
	}
	for _, r := range part.Results {
		if !r.Fails() {
			continue
		}
		switch q, miss := matches.For(r); {
		case q != nil && q.OnEvidence():
			p.vouched = append(p.vouched, r)
		case p.left[r] == 0 && miss != nil && miss.Obstacle == rule.NeverPassed && !r.BySubtests:
			p.left[r], p.onEvidence[r] = rule.Attempts-len(r.Attempts), true
		}
		if p.left[r] > 0 {
			p.Pending = append(p.Pending, r)
		}
	}
	return p
}

func (p *Schedule) worthRetrying(v gate.Verdict, matches *rule.Matches) (tests []*result.Result) {
	// With every failure held, an exit code can only speak of something else.
	otherwise := v.Proof == result.Muted && *v.ExitCode != 0
	for _, reason := range v.Reasons {
		if reason.Kind != gate.KindFailure {
			otherwise = true
		} else if _, miss := matches.For(reason.Result); miss == nil || miss.Obstacle != rule.OtherFailure {
			tests = append(tests, reason.Result)
		}
	}
	switch failed, ran := len(tests), v.Counts.Tests-v.Counts.Skipped; {
	case failed == 0:
	case otherwise:
		tests, p.Warnings = nil, []string{"nothing was retried, since more is wrong than failed tests"}
	case result.Mass(failed, ran): // retrying would only cost time, or hide it
		tests, p.Warnings = nil, []string{fmt.Sprintf("nothing was retried, since %d of %d tests failed, which is too many for flakiness", failed, ran)}
	}
	return tests
}

// Learn takes in a run of the pending tests.
func (p *Schedule) Learn(run result.Part) {
	var ran result.Builder
	for _, r := range run.Results {
		ran.Repeat(r)
	}
	p.errors = append(p.errors, run.Trouble("a retry")...)
	p.Pending = slices.DeleteFunc(p.Pending, func(r *result.Result) bool {
		again := ran.Find(r.Test, r.Project)
		if again == nil || again.Outcome == result.Skipped {
			p.Warnings = append(p.Warnings, fmt.Sprintf("the retry of %s did not run it, so its failure stands", r))
			return true
		}
		p.attempts[r] = append(p.attempts[r], again.Attempts...)
		switch p.left[r]--; {
		case again.Outcome == result.Failed:
			return len(p.errors) > 0 || p.left[r] == 0
		case p.onEvidence[r]:
			// Its outcome stands. A test that always fails in its suite and passes alone must not look flaky for ever.
			p.vouched = append(p.vouched, r)
		default:
			p.recovered = append(p.recovered, r)
		}
		return true
	})
}

// Recovered returns a rule for each test that has passed. Where a runner cannot
// hold a failure, that failure needs confirming like a quarantined one.
func (p *Schedule) Recovered() (rules []*rule.Rule) {
	for _, r := range slices.Concat(p.recovered, p.vouched) {
		rules = append(rules, &rule.Rule{Selector: rule.Selector{Test: r.ID(), Project: r.Project}, Action: rule.Mute})
	}
	return rules
}

// Apply gives a part's results their later attempts.
func (p *Schedule) Apply(part *result.Part) {
	part.Errors = append(part.Errors, p.errors...)
	for r, attempts := range p.attempts {
		r.Attempts = append(r.Attempts, attempts...)
	}
	for _, r := range p.recovered {
		r.Outcome = result.Flaky
	}
	if part.Proof != result.Muted {
		part.Recovered = len(p.recovered)
	}
	// A Go test that failed only with its subtests recovers with them.
	for _, r := range p.recovered {
		for t, ok := r.Parent(); ok; t, ok = t.Parent() {
			i := slices.IndexFunc(part.Results, func(parent *result.Result) bool { return parent.BySubtests && parent.Equal(t) })
			stillFails := func(sub *result.Result) bool { return sub.Fails() && sub.Within(t) && !sub.Equal(t) }
			if i >= 0 && !slices.ContainsFunc(part.Results, stillFails) {
				part.Results[i].Outcome = result.Flaky
			}
		}
	}
}
