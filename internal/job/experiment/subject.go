package experiment

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// errNoTests is for a listing that is empty though nothing went wrong.
var errNoTests = errors.New("the command has no tests")

// list returns the command's tests, as far as its runner can tell without running them. Having none is an error.
// The first listing builds the project, so what it leaves is the baseline from which each trial starts.
func (l *Lab) list(ctx context.Context) (finishedTrial, error) {
	if err := l.putBack(ctx); err != nil {
		return finishedTrial{}, err
	}
	// With the environment that most trials have, the runner can keep for those what it loads now.
	steady := l.spec
	steady.Env = withSteadyHashSeed(steady.Env)
	listed, err := l.callRunner(steady, func(spec runner.Spec) (runner.TrialResult, error) {
		tests, err := l.runner.List(ctx, runner.RunRequest{Spec: spec})
		return runner.TrialResult{Part: tests.Part}, err
	})
	if err := interruptionOr(ctx, err); err != nil {
		return finishedTrial{}, err
	}
	if len(listed.Results) == 0 {
		if trouble := l.trouble(listed); trouble != "" {
			return finishedTrial{}, fmt.Errorf("the command has no tests. %s", trouble)
		}
		return finishedTrial{}, errNoTests
	}
	if !l.copy.HasBaseline() {
		if err := l.copy.SetBaseline(); err != nil {
			return finishedTrial{}, fmt.Errorf("noting the state of the copy of the project: %w", err)
		}
	}
	l.listed = listed.Results
	l.listingTrouble = nil
	if trouble := l.trouble(listed); trouble != "" {
		l.listingTrouble = errors.New(trouble)
	}
	return listed, nil
}

// Choose makes the one test that a selector names the subject.
func (l *Lab) Choose(ctx context.Context, which rule.Selector) error {
	asked := l.secrets.inName(which.Test)
	trial, err := l.list(ctx)
	if err != nil {
		return err
	}
	fits := l.fittingEitherName(which, trial.Results)

	// A subtest is in no list, and shows only when it runs.
	if len(fits) == 0 {
		l.Notify("running tests once, to find " + asked)
		trial, err = l.runTrial(ctx, runner.Trial{Spec: l.spec, Only: goParentsOf(which, trial.Results)})
		if err := interruptionOr(ctx, err); err != nil {
			return err
		}
		fits = l.fittingEitherName(which, trial.Results)
	}

	if len(fits) == 0 {
		message := fmt.Sprintf("the command has no test named %q; give its ID, its full name or its last title, exactly", asked)
		return errors.New(strings.TrimSpace(message + ". " + l.trouble(trial)))
	}
	if len(fits) > 1 {
		return l.ambiguityError(asked, fits)
	}
	l.subject = fits[0]
	l.selector = l.printableSelector(rule.Selectors(fits, trial.Results)[0])
	return nil
}

// goParentsOf returns the listed tests that a selector names a Go subtest of, so that only those need run.
// It returns nil if the name is no such subtest's.
func goParentsOf(which rule.Selector, listed []*result.Result) []*result.Result {
	parent, _, isSubtest := strings.Cut(which.Test, "/")
	if !isSubtest || listed[0].Style != result.StyleGo {
		return nil
	}
	return fitting(rule.Selector{Test: parent, Scope: which.Scope}, listed)
}

// ambiguityError lists the tests that a name fits, and says how to choose among them.
func (l *Lab) ambiguityError(asked string, fits []*result.Result) error {
	var choices []string
	areOneTest := true
	for _, fit := range fits {
		choice := l.secrets.inName(fit.String()) + ", ID " + fit.ID()
		if fit.Project != "" {
			choice += ", in " + fit.Project
		}
		choices = append(choices, choice)
		areOneTest = areOneTest && fit.Equal(fits[0].Test)
	}

	list := strings.Join(choices, "; ")
	if areOneTest {
		return fmt.Errorf("%q runs in several projects, so choose one with --project: %s", asked, list)
	}
	return fmt.Errorf("%q fits several tests, so choose one with --scope, --project or its ID: %s", asked, list)
}

// printableSelector returns a selector for the subject that a note's commands can give.
// Those have to work as they are printed, so it has the ID in place of a name that would not.
func (l *Lab) printableSelector(byName rule.Selector) rule.Selector {
	// A parameter set may be named after a path of the copy, which a later lab will not have.
	id := renamed(triage.RefTo(l.subject), l.copy.TurnBack).Result().ID()
	if scopeHasSecret := l.secrets.inName(byName.Scope) != byName.Scope; scopeHasSecret {
		return rule.Selector{Test: id}
	}

	readsAsFlag := strings.HasPrefix(byName.Test, "-")
	wouldBeRedacted := l.secrets.inProse(byName.Test) != byName.Test
	if readsAsFlag || wouldBeRedacted {
		byName.Test = id
	}
	return byName
}

// RuleFor returns the first of some rules that quarantines the subject outright, or nil.
func (l *Lab) RuleFor(rules []*rule.Rule) *rule.Rule {
	q, _ := rule.Match(rules, []*result.Result{l.subject}).For(l.subject)
	return q
}

// fitting returns a result for each test and project that a selector names.
// A test that has only parameter sets gets one of its own.
func fitting(which rule.Selector, results []*result.Result) (fits []*result.Result) {
	for _, fit := range rule.Resolve(which, results) {
		listed := map[string]bool{}
		for _, member := range fit.Members {
			if !listed[member.Project] {
				listed[member.Project] = true
				fits = append(fits, asSubject(fit.Test, member))
			}
		}
	}
	return fits
}

// asSubject returns a result for a test that has yet to be tried, given that of the test or of one within it.
func asSubject(test result.Test, r *result.Result) *result.Result {
	return &result.Result{Test: test, Project: r.Project, File: r.File, Line: r.Line, Tags: r.Tags, Outcome: result.Skipped}
}
