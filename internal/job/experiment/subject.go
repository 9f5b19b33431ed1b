package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
)

// list returns the command's tests, as far as its runner can tell without running them.
func (l *Lab) list(ctx context.Context) (trial, error) {
	t, err := l.inFreshFolder(l.spec, func(spec runner.Spec, _ string) (runner.TrialResult, error) {
		listed, err := l.runner.List(ctx, runner.RunRequest{Spec: spec})
		return runner.TrialResult{Part: listed.Part}, err
	})
	if err == nil && len(t.Results) == 0 {
		err = fmt.Errorf("the command has no tests. %s", l.trouble(t))
	}
	return t, cmp.Or(context.Cause(ctx), err)
}

// Choose makes the one test that a selector names the subject.
func (l *Lab) Choose(ctx context.Context, which rule.Selector) error {
	asked := l.secrets.inName(which.Test)
	listed, err := l.list(ctx)
	if err != nil {
		return err
	}
	tests := listed.Results
	fits := l.fittingEitherName(which, tests)
	if len(fits) == 0 { // a subtest shows only when it runs
		l.Notify("running tests once, to find " + asked)
		spec := runner.Trial{Spec: l.spec}
		if outer, _, deeper := strings.Cut(which.Test, "/"); deeper && tests[0].Style == result.StyleGo {
			spec.Only = fitting(rule.Selector{Test: outer, Scope: which.Scope}, tests)
		}
		t, err := l.execute(ctx, spec)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		tests = t.Results
		if fits = l.fittingEitherName(which, tests); len(fits) == 0 {
			return fmt.Errorf("the command has no test named %q; give its ID, its full name or its last title, exactly. %s", asked, l.trouble(t))
		}
	}
	var choices []string
	for _, r := range fits {
		if choices = append(choices, l.secrets.inName(r.String())+", ID "+r.ID()); r.Project != "" {
			choices[len(choices)-1] += ", in " + r.Project
		}
	}
	if len(fits) > 1 && !slices.ContainsFunc(fits, func(r *result.Result) bool { return !r.Equal(fits[0].Test) }) {
		return fmt.Errorf("%q runs in several projects, so choose one with --project: %s", asked, strings.Join(choices, "; "))
	} else if len(fits) > 1 {
		return fmt.Errorf("%q fits several tests, so choose one with --scope, --project or its ID: %s", asked, strings.Join(choices, "; "))
	}
	l.subject, l.selector = fits[0], rule.Selectors(fits, tests)[0]
	// A note's commands have to work as they are printed, so they give the ID in place of a name that would not.
	readsAsFlag := strings.HasPrefix(l.selector.Test, "-")
	wouldBeRedacted := l.secrets.inProse(l.selector.Test) != l.selector.Test
	if readsAsFlag || wouldBeRedacted {
		l.selector.Test = l.subject.ID()
	}
	if l.secrets.inName(l.selector.Scope) != l.selector.Scope {
		l.selector = rule.Selector{Test: l.subject.ID()}
	}
	return nil
}

// RuleFor returns the first of some rules that quarantines the subject outright, or nil.
func (l *Lab) RuleFor(rules []*rule.Rule) *rule.Rule {
	q, _ := rule.Match(rules, []*result.Result{l.subject}).For(l.subject)
	return q
}

// fitting returns a result for each test and project that a selector names. A test that has only parameter sets gets one of its own.
func fitting(which rule.Selector, results []*result.Result) (fits []*result.Result) {
	q := &rule.Rule{Selector: which}
	for _, test := range rule.Match([]*rule.Rule{q}, results).Fits(q) {
		for _, r := range results {
			listed := func(f *result.Result) bool { return f.Equal(test) && f.Project == r.Project }
			if r.Within(test) && cmp.Or(which.Project, r.Project) == r.Project && !slices.ContainsFunc(fits, listed) {
				fits = append(fits, asSubject(test, r))
			}
		}
	}
	return fits
}

// asSubject returns a result for a test that has yet to be tried, given that of the test or of one within it.
func asSubject(test result.Test, r *result.Result) *result.Result {
	return &result.Result{Test: test, Project: r.Project, File: r.File, Line: r.Line, Tags: r.Tags, Outcome: result.Skipped}
}
