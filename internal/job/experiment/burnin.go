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

	// handOver, unless it is zero, is when clean repeats give way to the next step.
	handOver time.Time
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

// BurnIn repeats the changed tests, each time in a fresh process, and then those that a changed helper serves. Any failure
// blocks. It then tries a hunt's variations on both, where a flake blocks if the branch is at fault.
func (l *Lab) BurnIn(ctx context.Context, burnIn BurnIn) (Burned, error) {
	listed, err := l.list(ctx)
	if err != nil {
		return Burned{}, err
	}
	// A file that does not load hides its tests, which may be the changed ones.
	if trouble := l.trouble(listed); trouble != "" {
		return Burned{Verdict: gate.Block, Trouble: trouble}, nil
	}

	picked, err := l.pick(ctx, burnIn, listed.Results)
	if err != nil {
		return Burned{}, err
	}
	l.minTimeout = min(l.minTimeout, burnIn.Budget/budgetToTimeoutRatio)
	deadline := l.Now().Add(burnIn.Budget)

	var found Burned
	for _, step := range []burnInStep{l.repeatEdited, l.repeatServed, l.vary} {
		if found.isBlocked() {
			break
		}
		if err := step(ctx, burnIn, picked, deadline, &found); err != nil {
			return found, err
		}
	}
	found.conclude()
	return found, nil
}

// A burnInStep makes some of a burn-in's runs, and adds what they show to found.
type burnInStep func(ctx context.Context, burnIn BurnIn, picked pickedTests, deadline time.Time, found *Burned) error

// pickedTests are those that a burn-in is of.
type pickedTests struct {
	// edited are the tests whose own files changed. served are the others that a changed helper serves.
	edited, served []*result.Result
	helpers        map[*result.Result]string
	// among holds all the command's tests.
	among []*result.Result
}

func (p pickedTests) tests() []*result.Result { return slices.Concat(p.edited, p.served) }

// pick returns the tests that the branch bears on, but for those that are quarantined.
func (l *Lab) pick(ctx context.Context, burnIn BurnIn, all []*result.Result) (pickedTests, error) {
	tree := source.New(l.Repo)
	edited, err := tree.Touched(ctx, burnIn.Base, all)
	if err != nil {
		return pickedTests{}, err
	}
	helpers, err := tree.Served(ctx, burnIn.Base, all)
	if err != nil {
		return pickedTests{}, err
	}
	for _, test := range edited {
		delete(helpers, test)
	}

	isQuarantined := rule.Match(burnIn.Rules, all).Covers
	served := slices.DeleteFunc(slices.Clone(all), func(test *result.Result) bool {
		return helpers[test] == "" || isQuarantined(test)
	})
	return pickedTests{edited: slices.DeleteFunc(edited, isQuarantined), served: served, helpers: helpers, among: all}, nil
}

// repeatEdited repeats the tests whose own files changed. If it cannot within the budget, nothing is shown, which is an error.
func (l *Lab) repeatEdited(ctx context.Context, burnIn BurnIn, picked pickedTests, deadline time.Time, found *Burned) error {
	repeated, err := l.repeatUntil(ctx, burnIn, picked.edited, picked, deadline)
	if errors.Is(err, errBudget) {
		return fmt.Errorf("the changed tests, %d in all, could not be repeated within %s; give a larger --budget",
			len(picked.edited), burnIn.Budget)
	}
	found.add(repeated)
	return err
}

// repeatServed repeats the tests that a changed helper serves. They may be the whole suite, so running out of time is no error.
func (l *Lab) repeatServed(ctx context.Context, burnIn BurnIn, picked pickedTests, deadline time.Time, found *Burned) error {
	repeated, err := l.repeatUntil(ctx, burnIn, picked.served, picked, deadline)
	if errors.Is(err, errBudget) {
		repeated.warn("the tests that a changed helper serves, %d in all, could not be repeated within %s; "+
			"give a larger --budget", len(picked.served), burnIn.Budget)
		err = nil
	}
	found.add(repeated)
	return err
}

// repeatUntil repeats some tests. Once they have been repeated at all, it leaves half of the time to the later steps.
// It returns errBudget if the deadline came before the runs had shown anything.
func (l *Lab) repeatUntil(
	ctx context.Context, burnIn BurnIn, tests []*result.Result, picked pickedTests, deadline time.Time,
) (Burned, error) {
	var found Burned
	for _, test := range tests {
		found.Tests = append(found.Tests, BurnedTest{
			ID:      test.ID(),
			Name:    l.secrets.inName(test.Name()),
			Scope:   test.Scope,
			Project: test.Project,
			Helper:  picked.helpers[test],
		})
	}

	timeLeft := deadline.Sub(l.Now())
	burnIn.handOver = l.Now().Add(timeLeft / 2)
	ctx, cancel := context.WithTimeoutCause(ctx, timeLeft, errBudget)
	defer cancel()

	err := l.repeat(ctx, burnIn, tests, picked.among, &found)
	hasShownSomething := found.Runs >= minBurnInRuns || found.hasFailure()
	if errors.Is(err, errBudget) && hasShownSomething {
		found.warn("the budget of %s ended it after %d of %d runs", burnIn.Budget, found.Runs, burnIn.Repeat)
		return found, nil
	}
	return found, err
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
		isTimeToHandOver := !burnIn.handOver.IsZero() && l.Now().After(burnIn.handOver)
		if isTimeToHandOver && found.Runs >= minBurnInRuns && !found.hasFailure() {
			return errBudget
		}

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
