// Package retry decides which failed tests get another attempt, and what those attempts mean. It does no I/O.
package retry

import (
	"fmt"
	"slices"

	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/rule"
)

// A mass failure is an outage or a regression. Retrying it would only cost time, or hide it.
const (
	few         = 3   // so many failures are never one
	many        = 100 // more than so many always are
	massPercent = 20  // in between, of the tests that ran
)

// A Plan is the retries of one job.
type Plan struct {
	// Pending are the tests that have yet to pass.
	Pending []*result.Result
	// Warnings say what was not retried, and why.
	Warnings []string

	attempts  map[*result.Result][]result.Attempt
	recovered []*result.Result
	errors    []result.Error
}

// New plans to retry the failed tests that no rule picks, if they are all that blocks.
func New(part result.Part, snapshot rule.Snapshot) *Plan {
	p := &Plan{attempts: map[*result.Result][]result.Attempt{}}
	v := gate.Judge(part, snapshot)
	matches := rule.Match(snapshot.Rules, part.Results)
	// With every failure held, an exit code can only speak of something else.
	otherwise := part.Proof == result.Muted && *part.ExitCode != 0
	for _, reason := range v.Reasons {
		if reason.Kind != gate.KindFailure {
			otherwise = true
		} else if _, miss := matches.For(reason.Result); miss == nil || miss.Obstacle != rule.OtherFailure {
			p.Pending = append(p.Pending, reason.Result)
		}
	}
	switch failed, ran := len(p.Pending), v.Counts.Tests-v.Counts.Skipped; {
	case failed == 0:
	case otherwise:
		p.Pending, p.Warnings = nil, []string{"nothing was retried, since more is wrong than failed tests"}
	case failed > many || failed > few && failed*100 > ran*massPercent:
		p.Pending, p.Warnings = nil, []string{fmt.Sprintf("nothing was retried, since %d of %d tests failed, which is too many for flakiness", failed, ran)}
	}
	return p
}

// Learn takes in a run of the pending tests.
func (p *Plan) Learn(run result.Part) {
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
		if again.Outcome == result.Failed {
			return len(p.errors) > 0
		}
		p.recovered = append(p.recovered, r)
		return true
	})
}

// Recovered returns a rule for each test that has passed. Where a runner cannot
// hold a failure, that failure needs confirming like a quarantined one.
func (p *Plan) Recovered() (rules []*rule.Rule) {
	for _, r := range p.recovered {
		rules = append(rules, &rule.Rule{Selector: rule.Selector{Test: r.ID(), Project: r.Project}, Action: rule.Mute})
	}
	return rules
}

// Apply gives a part's results their later attempts.
func (p *Plan) Apply(part *result.Part) {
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
