package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"sickbay/internal/core/hunt"
	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/ci/fingerprint"
	"sickbay/internal/job/runner"
)

// A huntLab makes the sweeps and the triages of a hunt in a lab. It implements hunt.SuiteLab.
// Package hunt sees only the aliases of tests, and failures without their secrets.
type huntLab struct {
	lab *Lab
	// known holds a result of each test that was listed or has run, which says where the test is declared.
	known map[aliasKey]*result.Result
	// here returns this machine's fingerprint.
	here func() map[string]string
}

func (l *Lab) newHuntLab(ctx context.Context, listed []*result.Result) *huntLab {
	h := &huntLab{lab: l, known: map[aliasKey]*result.Result{}}
	h.here = sync.OnceValue(func() map[string]string {
		return fingerprint.Take(ctx, l.Repo, l.Env, fingerprint.FindRuntimes(ctx, l.Repo, l.Env), l.spec.Command...)
	})
	for _, r := range listed {
		h.remember(l.aliasOf(triage.RefTo(r)), r)
	}
	return h
}

func (h *huntLab) remember(alias triage.Ref, r *result.Result) {
	if key := keyOf(alias); h.known[key] == nil {
		h.known[key] = asSubject(r.Test, r)
	}
}

// makeSubject makes the test behind an alias the lab's subject.
func (h *huntLab) makeSubject(alias triage.Ref) {
	l := h.lab
	l.subject = h.known[keyOf(alias)]
	all := slices.Collect(maps.Values(h.known))
	l.selector = l.printableSelector(rule.Selectors([]*result.Result{l.subject}, all)[0])
}

// Triage triages one test within its time box.
func (h *huntLab) Triage(ctx context.Context, brief triage.Brief, restrict hunt.Restriction) (triage.Note, error) {
	h.makeSubject(brief.Test)
	brief.Here = h.here()

	// What the triage does in each stage is a detail of the hunt's progress.
	report := brief.Report
	brief.Report = func(p triage.Progress) {
		p.Stage = "triaging " + brief.Test.Result().Name() + ": " + p.Stage
		report(p)
	}

	ctx, cancel := context.WithTimeoutCause(ctx, brief.Box, fmt.Errorf("the time box of %s", brief.Box.Round(time.Second)))
	defer cancel()
	return triage.Run(ctx, restrictedLab{Lab: h.lab, restrict: restrict}, brief)
}

// A restrictedLab makes the trials of a hunt's triage. It makes one at a time, since a lab's twins
// serve only one subject, and copying the project for each find would cost more than it saves.
type restrictedLab struct {
	triage.Lab
	restrict hunt.Restriction
}

func (r restrictedLab) Try(ctx context.Context, conditions triage.Conditions) (triage.Observation, error) {
	return r.Lab.Try(ctx, r.restrict(conditions))
}

// RunTwice runs a test twice in one process, with the command that a user would type for that.
func (h *huntLab) RunTwice(ctx context.Context, test triage.Ref, limit time.Duration) result.Outcome {
	l := h.lab
	h.makeSubject(test)
	conditions := triage.Conditions{Workers: 1, Twice: true, Fresh: true, Within: limit}
	if conditions.Typed = l.Command(conditions); conditions.Typed == nil {
		return result.Skipped
	}
	trial, cut, err := l.runUnder(ctx, conditions)
	if err != nil || cut || ctx.Err() != nil {
		return result.Skipped
	}

	runs := 0
	for _, r := range l.subjectResults(trial) {
		if r.FailedAnAttempt() {
			return result.Failed
		}
		runs += len(r.Attempts)
	}
	if runs < conditions.RoundsInProcess() {
		return result.Skipped
	}
	return result.Passed
}

// sharedSetUp matches the declaration of set-up that a runner makes once for all of a test's rounds.
// JUnit 5's is missing, since it is made again for each.
var sharedSetUp = lazy.Regexp(`\b(setUpClass|setUpModule|setup_class|setup_module|beforeAll|suiteSetup|BeforeClass)\b|` +
	`\bscope\s*=\s*["'](class|module|package|session)["']|` +
	`\bbefore\s*\(\s*(:all|:context|[\w("'])`)

// HasSharedSetUp reports whether the text of a test's file declares set-up that runs once for many tests.
func (h *huntLab) HasSharedSetUp(ctx context.Context, test triage.Ref) bool {
	repo := h.lab.Repo
	return slices.ContainsFunc(source.New(repo).Files(ctx, h.known[keyOf(test)]), func(file string) bool {
		text, _ := os.ReadFile(repo.Abs(file)) // A file that cannot be read declares nothing.
		return sharedSetUp().Match(text)
	})
}

// Sweep runs some tests, or the whole suite, under conditions.
func (h *huntLab) Sweep(ctx context.Context, conditions triage.Conditions, limit time.Duration) (hunt.Sweep, error) {
	l := h.lab
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errHung)
	defer cancel()

	var trial finishedTrial
	var err error
	confine(conditions, func() {
		trial, err = l.runTrial(ctx, h.requestFor(conditions))
	})

	sweep := hunt.Sweep{Levers: l.leversIn(trial, conditions), Changes: l.changesIn(trial), Trouble: l.trouble(trial)}
	sweep.TimedOut = errors.Is(context.Cause(ctx), errHung)
	if sweep.TimedOut {
		sweep.Trouble = "the run timed out after " + limit.Round(time.Second).String()
	} else if err != nil {
		return hunt.Sweep{}, err
	}

	for _, r := range trial.Results {
		sweep.Results = append(sweep.Results, h.withoutSecrets(r))
	}
	for _, ordering := range trial.Orderings {
		for _, worker := range slices.Sorted(maps.Keys(ordering.Order)) {
			sweep.Orders = append(sweep.Orders, l.aliasesOfResults(ordering.Order[worker]))
		}
	}
	return sweep, nil
}

// requestFor returns what to ask of the runner for a sweep, which has no subject.
func (h *huntLab) requestFor(conditions triage.Conditions) runner.Trial {
	h.lab.subject = nil
	ofSuite := conditions
	ofSuite.Suite = true
	request := h.lab.requestFor(ofSuite)
	if !conditions.Suite {
		request.Only = h.lab.testsBehind(conditions.Before)
	}
	return request
}

// withoutSecrets returns a copy of a result under its test's alias. Only its first failed attempt keeps its text.
func (h *huntLab) withoutSecrets(r *result.Result) *result.Result {
	alias := h.lab.aliasOf(triage.RefTo(r))
	h.remember(alias, r)

	clean := *r
	clean.Test = alias.Result().Test
	clean.Project = alias.Project
	clean.Attempts = nil
	hasText := false
	for _, attempt := range r.Attempts {
		kept := result.Attempt{Outcome: attempt.Outcome, Duration: attempt.Duration}
		if !hasText {
			for _, failure := range attempt.Failures {
				failure.Message = h.lab.secrets.inText(failure.Message)
				failure.Detail = h.lab.secrets.inText(failure.Detail)
				kept.Failures = append(kept.Failures, failure)
				hasText = true
			}
		}
		clean.Attempts = append(clean.Attempts, kept)
	}
	return &clean
}

// aliasesOfResults returns the tests of some results as notes and the history know them.
func (l *Lab) aliasesOfResults(results []*result.Result) []triage.Ref {
	var all []triage.Ref
	for _, r := range results {
		all = append(all, l.aliasOf(triage.RefTo(r)))
	}
	return all
}
