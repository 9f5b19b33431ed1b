package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/runner"
)

// A BurnIn is the repeating of the tests that a branch adds or changes.
type BurnIn struct {
	// Base is the commit that the branch started from.
	Base   string
	Repeat int
	Budget time.Duration
	// Rules pick tests that are known to flake, which are left out.
	Rules []*rule.Rule
}

// Burned is what a burn-in found.
type Burned struct {
	Verdict gate.Decision `json:"verdict"`
	Runs    int           `json:"runs"`
	// RulesOut is the lowest failure rate that the runs rule out for each test that ran, if they were clean.
	RulesOut float64      `json:"rulesOut,omitzero"`
	Tests    []BurnedTest `json:"tests"`
	Trouble  string       `json:"trouble,omitempty"`
	Warnings []string     `json:"warnings"`
}

// A BurnedTest is one that was repeated.
type BurnedTest struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Scope   string `json:"scope"`
	Project string `json:"project,omitempty"`
	triage.Tally
	Failure string `json:"failure,omitempty"`
}

var errBudget = errors.New("the budget")

// BurnIn runs the changed tests together, each time in a fresh process. Any failure blocks.
func (l *Lab) BurnIn(ctx context.Context, b BurnIn) (out Burned, _ error) {
	listed, err := l.list(ctx)
	if err != nil {
		return out, err
	}
	all := listed.Results
	if out.Trouble = l.trouble(listed); out.Trouble != "" { // a file that does not load hides its tests
		out.Verdict = gate.Block
		return out, nil
	}
	changed, err := source.New(l.Repo).Touched(ctx, b.Base, all)
	if err != nil {
		return out, err
	}
	quarantined := rule.Match(b.Rules, all)
	changed = slices.DeleteFunc(changed, quarantined.Covers)
	for _, r := range changed {
		out.Tests = append(out.Tests, BurnedTest{ID: r.ID(), Name: l.secrets.inName(r.Name()), Scope: r.Scope, Project: r.Project})
	}
	l.patience = min(l.patience, b.Budget/5)
	limited, cancel := context.WithTimeoutCause(ctx, b.Budget, errBudget)
	defer cancel()
	err = l.burn(limited, b, changed, all, &out)
	switch {
	case errors.Is(err, errBudget) && out.Runs < 2 && !out.failed():
		return out, fmt.Errorf("the changed tests, %d in all, could not be repeated within %s; give a larger --budget", len(changed), b.Budget)
	case errors.Is(err, errBudget):
		out.Warnings = append(out.Warnings, fmt.Sprintf("the budget of %s ended it after %d of %d runs", b.Budget, out.Runs, b.Repeat))
	case err != nil:
		return out, err
	}
	if out.Verdict = gate.Block; out.Trouble != "" || out.failed() {
		return out, nil
	}
	out.Verdict = gate.Pass
	for _, t := range out.Tests {
		if t.Runs < out.Runs {
			out.Warnings = append(out.Warnings, fmt.Sprintf("%s (%s) was skipped in %d of %d runs", t.Name, t.Scope, out.Runs-t.Runs, out.Runs))
		}
		if t.Runs > 0 {
			out.RulesOut = max(out.RulesOut, triage.RuledOutBy(t.Runs))
		}
	}
	return out, nil
}

func (b *Burned) failed() bool {
	return slices.ContainsFunc(b.Tests, func(t BurnedTest) bool { return t.Failed > 0 })
}

func (l *Lab) burn(ctx context.Context, b BurnIn, changed, all []*result.Result, out *Burned) error {
	spec, start, widened := runner.Trial{Spec: l.spec}, l.Now(), false
	spec.Only = changed
	twice := false // the first trial tells whether the command repeats its tests
	// A failure settles it, and a few more runs tell a flake from a test that always fails.
	for extra := 4; len(changed) > 0 && out.Runs < b.Repeat && extra >= 0 && out.Trouble == ""; {
		spec.Twice = twice
		t, err := l.watch(ctx, fmt.Sprint(widened, twice), spec)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		twice = t.repeats
		out.count(t, changed, rule.Match(b.Rules, t.Results), l.secrets.inText)
		if out.failed() {
			extra--
		} else {
			out.Trouble = l.trouble(t)
		}
		neverPassed := slices.ContainsFunc(out.Tests, func(t BurnedTest) bool { return t.Failed > 0 && t.Failed == t.Runs })
		if neighbours := withNeighbours(changed, all); extra < 0 && neverPassed && !widened && len(neighbours) > len(changed) && !out.flaked() {
			out.Warnings = append(out.Warnings, "a test failed every time apart from the rest of its file or package, so all were repeated with those")
			spec.Only, widened, extra, out.Runs = neighbours, true, 4, 0
			for i := range out.Tests {
				out.Tests[i].Tally, out.Tests[i].Failure = triage.Tally{}, ""
			}
			continue
		}
		l.Pace.Report(triage.Progress{
			Stage: "repeating the changed tests", Tally: triage.NewTally(out.Runs, 0), Most: b.Repeat,
			Left: l.Now().Sub(start) / time.Duration(out.Runs) * time.Duration(b.Repeat-out.Runs),
		})
	}
	return nil
}

func (b *Burned) flaked() bool {
	return slices.ContainsFunc(b.Tests, func(t BurnedTest) bool { return t.Failed > 0 && t.Failed < t.Runs })
}

func withNeighbours(some, all []*result.Result) []*result.Result {
	scopes := map[string]bool{}
	for _, r := range some {
		scopes[r.Scope] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(r *result.Result) bool { return !scopes[r.Scope] })
}

// count takes in one run of the changed tests.
func (b *Burned) count(t trial, changed []*result.Result, quarantined *rule.Matches, strip func(string) string) {
	b.Runs++
	for i, test := range changed {
		outcome, own := result.Skipped, &b.Tests[i]
		for _, r := range t.Results {
			if r.Project != test.Project || !r.Within(test.Test) {
				continue
			}
			if r.BySubtests || quarantined.Covers(r) { // its subtests speak for themselves
				outcome = min(outcome, result.Passed)
			} else if outcome = min(outcome, r.Outcome); own.Failure == "" && len(r.Failures()) > 0 {
				own.Failure = strip(r.Failures()[0].Account())
			}
		}
		if outcome == result.Passed {
			own.Tally = triage.NewTally(own.Runs+1, own.Failed)
		} else if outcome != result.Skipped {
			own.Tally = triage.NewTally(own.Runs+1, own.Failed+1)
		}
	}
}
