package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

// Burned is what a burn-in found.
type Burned struct {
	Verdict gate.Decision `json:"verdict"`
	Runs    int           `json:"runs"`
	// RulesOut is the lowest failure rate that the runs rule out for each test that ran, if they were clean.
	RulesOut float64      `json:"rulesOut,omitzero"`
	Tests    []BurnedTest `json:"tests"`
	// Variations counts the runs in other orders, with other seeds and under other settings. Flakes are what those showed.
	Variations int           `json:"variations"`
	Flakes     []BurnedFlake `json:"flakes"`
	// Trouble says what went wrong outside the tests.
	Trouble  string   `json:"trouble,omitempty"`
	Warnings []string `json:"warnings"`
}

// A BurnedTest is a test that a burn-in repeated. Its tally leaves out the runs in which it was skipped.
type BurnedTest struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Scope   string `json:"scope"`
	Project string `json:"project,omitempty"`
	// Helper is the changed file for which the test was picked, if its own lines did not change.
	Helper string `json:"helper,omitempty"`
	triage.Tally
	// Failure is the text of the test's first failure.
	Failure string `json:"failure,omitempty"`
}

// A BurnedFlake is a test that flakes under some variation, through what the branch changes.
type BurnedFlake struct {
	ID             string       `json:"id"`
	Name           string       `json:"name"`
	Scope          string       `json:"scope"`
	Project        string       `json:"project,omitempty"`
	Classification triage.Class `json:"classification"`
	Polluters      []string     `json:"polluters"`
	Summary        string       `json:"summary"`
	Action         string       `json:"action"`
	Failure        string       `json:"failure,omitempty"`
}

func (t BurnedTest) failed() bool { return t.Failed > 0 }
func (t BurnedTest) flaked() bool { return t.Failed > 0 && t.Failed < t.Runs }

func (b *Burned) hasFailure() bool { return slices.ContainsFunc(b.Tests, BurnedTest.failed) }
func (b *Burned) hasFlake() bool   { return slices.ContainsFunc(b.Tests, BurnedTest.flaked) }

// failuresAreConstant reports whether some tests have failed, and each of those every time.
func (b *Burned) failuresAreConstant() bool { return b.hasFailure() && !b.hasFlake() }

func (b *Burned) warn(format string, args ...any) {
	b.Warnings = append(b.Warnings, fmt.Sprintf(format, args...))
}

// count takes in the results of one run. The changed tests are in the order of b.Tests.
func (b *Burned) count(results, changed []*result.Result, quarantined *rule.Matches, stripSecrets func(string) string) {
	b.Runs++
	for i, test := range changed {
		burned := &b.Tests[i]
		outcome, failures := outcomeOf(test, results, quarantined)
		if burned.Failure == "" && len(failures) > 0 {
			burned.Failure = stripSecrets(failures[0].Account())
		}

		if outcome == result.Passed {
			burned.Tally = triage.NewTally(burned.Runs+1, burned.Failed)
		}
		if isFailure(outcome) {
			burned.Tally = triage.NewTally(burned.Runs+1, burned.Failed+1)
		}
	}
}

// outcomeOf returns the worst outcome of a test and its subtests in one run, and their failures.
// A quarantined subtest counts as passed. So does a parent that failed only by its subtests, which speak for themselves.
func outcomeOf(test *result.Result, results []*result.Result, quarantined *rule.Matches) (result.Outcome, []result.Failure) {
	outcome := result.Skipped
	var failures []result.Failure
	for _, r := range results {
		if !isPartOf(r, test) {
			continue
		}
		if r.BySubtests || quarantined.Covers(r) {
			outcome = worse(outcome, result.Passed)
			continue
		}
		outcome = worse(outcome, r.Outcome)
		failures = append(failures, r.Failures()...)
	}
	return outcome, failures
}

// forgetRuns starts the count again, for the same tests.
func (b *Burned) forgetRuns() {
	b.Runs = 0
	for i := range b.Tests {
		b.Tests[i].Tally = triage.Tally{}
		b.Tests[i].Failure = ""
	}
}

// isBlocked reports whether anything has gone wrong so far.
func (b *Burned) isBlocked() bool {
	return b.Trouble != "" || b.hasFailure() || len(b.Flakes) > 0
}

// add takes in the repeats of further tests.
func (b *Burned) add(further Burned) {
	further.weighRuns()
	b.Runs = cmp.Or(b.Runs, further.Runs)
	b.RulesOut = max(b.RulesOut, further.RulesOut)
	b.Tests = append(b.Tests, further.Tests...)
	b.Trouble = cmp.Or(b.Trouble, further.Trouble)
	b.Warnings = append(b.Warnings, further.Warnings...)
}

// conclude gives the verdict, once all runs are counted.
func (b *Burned) conclude() {
	b.Verdict = gate.Pass
	if b.isBlocked() {
		b.Verdict = gate.Block
		b.RulesOut = 0
	}
}

// weighRuns says how much the runs prove, if they were clean.
func (b *Burned) weighRuns() {
	if b.isBlocked() {
		return
	}
	for _, test := range b.Tests {
		if skipped := b.Runs - test.Runs; skipped > 0 {
			b.warn("%s (%s) was skipped in %d of %d runs", test.Name, test.Scope, skipped, b.Runs)
		}
		if test.Runs > 0 {
			b.RulesOut = max(b.RulesOut, triage.RuledOutBy(test.Runs))
		}
	}
}
