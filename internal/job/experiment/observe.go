package experiment

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// Try runs the subject once under some conditions, and says what became of it. It implements triage.Lab.
func (l *Lab) Try(ctx context.Context, conditions triage.Conditions) (triage.Observation, error) {
	if err := conditions.Check(); err != nil {
		return triage.Observation{}, err
	}

	// The conditions' own text gives only the number of the other tests, where there are many.
	kind := fmt.Sprint(conditions, conditions.Before, conditions.After, conditions.Typed)
	var trial finishedTrial
	var err error
	confine(conditions, func() {
		trial, err = l.runUnlessHung(ctx, kind, l.requestFor(conditions))
	})
	if err != nil && conditions.Typed != nil {
		// Such a command is only a guess at how to reproduce the failure, so it is no fault if it cannot run.
		return triage.Observation{Outcome: result.Skipped}, nil
	}
	if err != nil {
		return triage.Observation{}, err
	}

	seen := l.observe(trial, conditions)
	if isFailure(seen.Outcome) {
		seen.Files, err = l.saveFailure(trial, conditions, seen.Failures)
	}
	return seen, err
}

// Command returns the runner's own command for some conditions, or nil if it has none. It implements triage.Lab.
func (l *Lab) Command(conditions triage.Conditions) []string {
	reproducer, canReproduce := l.runner.(runner.Reproducer)
	if !canReproduce || conditions.Suite || conditions.Load {
		return nil
	}
	return reproducer.Reproduce(l.requestFor(conditions))
}

// requestFor returns what to ask of the runner, so that the subject runs under some conditions.
func (l *Lab) requestFor(conditions triage.Conditions) runner.Trial {
	request := runner.Trial{Spec: l.spec, Subject: l.subject, Rounds: conditions.RoundsInProcess()}
	request.Seeds = conditions.Seeds
	request.Race = conditions.Race
	request.Watch = conditions.Watch
	request.Undo = conditions.Undo
	request.Fresh = conditions.Fresh || conditions.CPUs > 0
	request.Env = request.Env.With(variables(conditions, request.Env)...)

	if conditions.Typed != nil {
		request.Command = conditions.Typed
		request.AsTyped = true
		return request
	}

	request.Seed = conditions.Seed
	request.Workers = conditions.Workers
	if !conditions.Suite {
		before := l.testsBehind(conditions.Before)
		subject := triage.RefTo(l.subject).Result()
		after := l.testsBehind(conditions.After)
		request.Only = slices.Concat(before, []*result.Result{subject}, after)
	}
	return request
}

// observe returns what a trial showed of the subject, with no secrets in the text of a failure.
func (l *Lab) observe(trial finishedTrial, conditions triage.Conditions) triage.Observation {
	seen := triage.Observation{
		Outcome: result.Skipped,
		Trouble: l.trouble(trial),
		Repeats: trial.Repeats,
		Company: l.companyIn(trial),
	}

	for _, r := range l.subjectResults(trial) {
		seen.Outcome = worse(seen.Outcome, r.Outcome)
		seen.Failures = append(seen.Failures, r.Failures()...)

		isCase := !r.Equal(l.subject.Test) // a subtest, or a parameter set
		if isCase && r.Outcome == result.Skipped {
			seen.SkippedCases = append(seen.SkippedCases, l.secrets.inProse(r.Name()))
		}
		if isCase && r.FailedAnAttempt() {
			seen.FailedCases = append(seen.FailedCases, l.secrets.inProse(r.Name()))
		}
	}

	// A test that hangs leaves no result. Where the subject ran alone, it can have been no other test.
	ranAlone := !conditions.Suite && len(conditions.Before) == 0 && len(conditions.After) == 0
	if trial.hung && ranAlone && seen.Outcome == result.Skipped {
		seen.Outcome = result.Failed
	}
	if !isFailure(seen.Outcome) {
		return seen
	}

	// What went wrong outside the test may be a part of its failure, as a panic's stack is.
	if seen.Trouble != "" {
		seen.Failures = append(seen.Failures, result.Failure{Message: seen.Trouble})
	}
	for i := range seen.Failures {
		failure := &seen.Failures[i]
		failure.Message = l.secrets.inText(failure.Message)
		failure.Detail = l.secrets.inText(failure.Detail)
	}
	return seen
}

// subjectResults returns a trial's results for the subject, and for its subtests and parameter sets.
func (l *Lab) subjectResults(trial finishedTrial) []*result.Result {
	var own []*result.Result
	for _, r := range trial.Results {
		if isPartOf(r, l.subject) {
			own = append(own, r)
		}
	}
	return own
}

// companyIn returns the aliases of the tests that ran before, beside and after the subject in a trial.
func (l *Lab) companyIn(trial finishedTrial) triage.Company {
	company, _ := triage.CompanyOf(l.subject, trial.Orderings)
	return triage.Company{
		Earlier: l.aliasesOf(company.Earlier),
		Beside:  l.aliasesOf(company.Beside),
		Later:   l.aliasesOf(company.Later),
	}
}
