package experiment

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// Try runs the subject once under some conditions, and says what became of it. It implements triage.Lab.
func (l *Lab) Try(ctx context.Context, conditions triage.Conditions) (triage.Observation, error) {
	if err := conditions.Check(); err != nil {
		return triage.Observation{}, err
	}

	trial, cut, err := l.runUnder(ctx, conditions)
	if err != nil && conditions.Typed != nil {
		// Such a command is only a guess at how to reproduce the failure, so it is no fault if it cannot run.
		return triage.Observation{Outcome: result.Skipped}, nil
	}
	if err != nil {
		return triage.Observation{}, err
	}

	l.attendance.note(trial.Results)
	seen := l.observe(trial, conditions)
	// Only a test that came after the subject shows that the subject had ended by itself.
	if cut && len(seen.Later) == 0 {
		return triage.Observation{Outcome: result.Skipped, Cut: true}, nil
	}
	seen.Cut = cut
	if isFailure(seen.Outcome) {
		seen.Files, err = l.saveFailure(trial, conditions, seen.Failures)
	}
	return seen, err
}

// observe returns what a trial showed of the subject, with no secrets in the text of a failure.
func (l *Lab) observe(trial finishedTrial, conditions triage.Conditions) triage.Observation {
	seen := triage.Observation{
		Outcome:      result.Skipped,
		Trouble:      l.trouble(trial),
		Repeats:      trial.Repeats,
		Company:      l.companyIn(trial),
		Levers:       l.leversIn(trial, conditions),
		Changes:      l.changesIn(trial),
		Left:         trial.left,
		OthersFailed: l.othersFailedIn(trial),
	}
	seen.Rounds, seen.OwnTime = roundsOf(l.subjectResults(trial))

	for _, r := range l.subjectResults(trial) {
		seen.Outcome = worse(seen.Outcome, r.Outcome)
		seen.Failures = append(seen.Failures, firstFailures(r)...)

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
	if trial.hung && ranAlone && len(seen.Rounds) < conditions.RoundsInProcess() {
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

// roundsOf says, for each round in which a test's results ran, whether any of them failed, and how long a round took.
func roundsOf(results []*result.Result) (failed []bool, each time.Duration) {
	var total time.Duration
	for _, r := range results {
		for round, attempt := range r.Attempts {
			if attempt.Outcome == result.Skipped {
				continue
			}
			for len(failed) <= round {
				failed = append(failed, false)
			}
			failed[round] = failed[round] || isFailure(attempt.Outcome)
			total += attempt.Duration
		}
	}
	return failed, total / time.Duration(max(len(failed), 1))
}

// firstFailures returns the failures of a result's first few failed attempts. There may be thousands of those.
func firstFailures(r *result.Result) []result.Failure {
	const most = 10
	failures := r.Failures()
	return failures[:min(len(failures), most)]
}

// changesIn returns what the tests of a trial left changed, with each test under its alias.
func (l *Lab) changesIn(trial finishedTrial) []triage.SharedStateChange {
	changes := slices.Clone(trial.Changes)
	for i := range changes {
		changes[i].By = l.aliasOf(changes[i].By)
	}
	return changes
}

// othersFailedIn returns the aliases of the tests besides the subject that failed in a trial.
func (l *Lab) othersFailedIn(trial finishedTrial) []triage.Ref {
	var failed []triage.Ref
	for _, r := range trial.Results {
		if isFailure(r.Outcome) && !isPartOf(r, l.subject) && !isPartOf(l.subject, r) {
			failed = append(failed, l.aliasOf(triage.RefTo(r)))
		}
	}
	return failed
}
