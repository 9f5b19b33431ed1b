package experiment

import (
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

const (
	// minBurnInRuns is how many runs it takes to have repeated a test at all.
	minBurnInRuns = 2
	// runsAfterFailure follow the first failure. That failure decides the verdict,
	// and these tell a flake from a test that always fails.
	runsAfterFailure = 4
	// A trial may be taken to hang after this fraction of the budget, so that a hang shows before the budget ends.
	budgetToTimeoutRatio = 5
)

var errBudget = errors.New("the budget")

// BurnIn runs the changed tests together, each time in a fresh process. Any failure blocks.
func (l *Lab) BurnIn(ctx context.Context, burnIn BurnIn) (Burned, error) {
	listed, err := l.list(ctx)
	if err != nil {
		return Burned{}, err
	}
	// A file that does not load hides its tests, which may be the changed ones.
	if trouble := l.trouble(listed); trouble != "" {
		return Burned{Verdict: gate.Block, Trouble: trouble}, nil
	}

	all := listed.Results
	changed, err := source.New(l.Repo).Touched(ctx, burnIn.Base, all)
	if err != nil {
		return Burned{}, err
	}
	changed = slices.DeleteFunc(changed, rule.Match(burnIn.Rules, all).Covers)

	var found Burned
	for _, test := range changed {
		found.Tests = append(found.Tests, BurnedTest{
			ID:      test.ID(),
			Name:    l.secrets.inName(test.Name()),
			Scope:   test.Scope,
			Project: test.Project,
		})
	}

	if err := l.repeatWithinBudget(ctx, burnIn, changed, all, &found); err != nil {
		return found, err
	}
	found.conclude()
	return found, nil
}

// repeatWithinBudget repeats the changed tests until the budget ends. That is an error only if the runs have shown nothing.
func (l *Lab) repeatWithinBudget(ctx context.Context, burnIn BurnIn, changed, all []*result.Result, found *Burned) error {
	l.minTimeout = min(l.minTimeout, burnIn.Budget/budgetToTimeoutRatio)
	ctx, cancel := context.WithTimeoutCause(ctx, burnIn.Budget, errBudget)
	defer cancel()

	err := l.repeat(ctx, burnIn, changed, all, found)
	if !errors.Is(err, errBudget) {
		return err
	}

	if found.Runs < minBurnInRuns && !found.hasFailure() {
		return fmt.Errorf("the changed tests, %d in all, could not be repeated within %s; give a larger --budget",
			len(changed), burnIn.Budget)
	}
	found.warn("the budget of %s ended it after %d of %d runs", burnIn.Budget, found.Runs, burnIn.Repeat)
	return nil
}

// repeat runs the changed tests again and again, and counts their outcomes in found, whose Tests are in the same order.
// It stops early at trouble outside the tests, or a few runs after a failure.
func (l *Lab) repeat(ctx context.Context, burnIn BurnIn, changed, all []*result.Result, found *Burned) error {
	if len(changed) == 0 {
		return nil
	}
	request := runner.Trial{Spec: l.spec, Only: changed}
	start := l.Now()
	runsSinceFailure := 0 // The run with the first failure is the first of them.

	for found.Runs < burnIn.Repeat && runsSinceFailure <= runsAfterFailure && found.Trouble == "" {
		withNeighbours := len(request.Only) > len(changed)
		kind := fmt.Sprint(withNeighbours, request.Rounds)
		trial, err := l.runUnlessHung(ctx, kind, request)
		if err := interruptionOr(ctx, err); err != nil {
			return err
		}
		// Only a trial can tell whether the command repeats its tests. If it does, so do the later trials.
		if trial.Repeats {
			request.Rounds = 2
		}

		found.count(trial.Results, changed, rule.Match(burnIn.Rules, trial.Results), l.secrets.inText)
		if found.hasFailure() {
			runsSinceFailure++
		} else {
			found.Trouble = l.trouble(trial)
		}

		// A test that always fails here may only need others that it usually runs with, so it gets a second chance.
		mayNeedNeighbours := runsSinceFailure > runsAfterFailure && !withNeighbours && found.failuresAreConstant()
		if wider := inSameScopes(changed, all); mayNeedNeighbours && len(wider) > len(changed) {
			found.warn("a test failed every time apart from the rest of its file or package, so all were repeated with those")
			found.forgetRuns()
			request.Only = wider
			runsSinceFailure = 0
			continue
		}
		l.reportRepeats(found.Runs, burnIn.Repeat, start)
	}
	return nil
}

// reportRepeats tells the user how far a burn-in has come, and how long the remaining runs will take at this rate.
func (l *Lab) reportRepeats(done, wanted int, start time.Time) {
	perRun := l.Now().Sub(start) / time.Duration(done)
	l.Pace.Report(triage.Progress{
		Stage: "repeating the changed tests",
		Tally: triage.NewTally(done, 0),
		Most:  wanted,
		Left:  perRun * time.Duration(wanted-done),
	})
}

// inSameScopes returns all the tests of the files or packages that some tests are in.
func inSameScopes(some, all []*result.Result) []*result.Result {
	scopes := map[string]bool{}
	for _, test := range some {
		scopes[test.Scope] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(test *result.Result) bool { return !scopes[test.Scope] })
}
