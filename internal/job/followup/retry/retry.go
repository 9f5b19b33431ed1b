// Package retry decides which failed tests get another attempt, and what those attempts mean. It does no I/O.
package retry

import (
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Schedule is the retries of one job.
type Schedule struct {
	// Pending are the tests that have yet to pass, and have attempts left.
	Pending []*result.Result
	// Warnings say what was not retried, and why.
	Warnings []string

	settled map[*result.Result]bool
	// attemptsLeft says how many more attempts each pending test may have.
	attemptsLeft map[*result.Result]int
	// attempts holds those that retries have made. Apply adds them to the results.
	attempts map[*result.Result][]result.Attempt
	// recovered are the tests that have passed a retry, and so are flaky.
	recovered []*result.Result
	errors    []result.Error
}

// New plans to retry the failed tests that no rule picks, so many times, if they are all that blocks.
// The settled results have had their attempts already.
func New(part result.Part, snapshot rule.Snapshot, retries int, settled map[*result.Result]bool) *Schedule {
	s := &Schedule{
		settled:      settled,
		attemptsLeft: map[*result.Result]int{},
		attempts:     map[*result.Result][]result.Attempt{},
	}
	anyFailed := slices.ContainsFunc(part.Results, (*result.Result).Fails)
	if !anyFailed || retries == 0 {
		return s
	}

	s.Pending = s.worthRetrying(part, snapshot, rule.Match(snapshot.Rules, part.Results))
	for _, r := range s.Pending {
		s.attemptsLeft[r] = retries
	}
	return s
}

// worthRetrying returns the failed tests that block a part. It returns none, and warns, if retries could not let it pass.
func (s *Schedule) worthRetrying(part result.Part, snapshot rule.Snapshot, matches *rule.Matches) []*result.Result {
	// With every failure held, an exit code can only speak of something else.
	moreIsWrong := part.Proof == result.Muted && part.HasUnexplainedExit()
	if !part.Proof.Excuses() {
		part = part.WithProof(result.Confirmed) // Proof is looked for after the retries, so its lack is no reason yet.
	}
	verdict := gate.Judge(part, snapshot)

	var tests []*result.Result
	for _, reason := range verdict.Reasons {
		if reason.Kind != gate.KindFailure {
			moreIsWrong = true
			continue
		}
		_, miss := matches.For(reason.Result)
		failedItsGuard := miss != nil && miss.Obstacle == rule.OtherFailure
		if !failedItsGuard && !s.settled[reason.Result] {
			tests = append(tests, reason.Result)
		}
	}
	if len(tests) == 0 {
		return nil
	}

	if moreIsWrong {
		s.warn("nothing was retried, since more is wrong than failed tests")
		return nil
	}
	ran := verdict.Counts.Tests - verdict.Counts.Skipped
	if result.Mass(len(tests), ran) { // Retrying would only cost time, or hide it.
		s.warn("nothing was retried, since %d of %d tests failed, which is too many for flakiness", len(tests), ran)
		return nil
	}
	return tests
}

func (s *Schedule) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// Learn takes in a run of the pending tests.
func (s *Schedule) Learn(run result.Part) {
	var ran result.Builder
	for _, r := range run.Results {
		ran.Repeat(r)
	}
	s.errors = append(s.errors, run.Trouble("a retry")...)

	var stillPending []*result.Result
	for _, r := range s.Pending {
		if s.noteRetry(r, ran.FindLike(r)) {
			stillPending = append(stillPending, r)
		}
	}
	s.Pending = stillPending
}

// noteRetry takes in a test's result in a retry, which is nil if it had none, and reports whether it gets another.
func (s *Schedule) noteRetry(r, again *result.Result) (retryAgain bool) {
	if again == nil || again.Outcome == result.Skipped {
		s.warn("the retry of %s did not run it, so its failure stands", r)
		return false
	}
	s.attempts[r] = append(s.attempts[r], again.Attempts...)
	s.attemptsLeft[r]--

	if again.Outcome == result.Failed {
		return len(s.errors) == 0 && s.attemptsLeft[r] > 0
	}
	s.recovered = append(s.recovered, r)
	return false
}

// Recovered returns a rule for each test that has passed. Where a runner cannot
// hold a failure, that failure needs confirming like a quarantined one.
func (s *Schedule) Recovered() []*rule.Rule { return rule.MutesOf(s.recovered) }

// Apply gives a part's results their later attempts.
func (s *Schedule) Apply(part *result.Part) {
	part.Errors = append(part.Errors, s.errors...)
	for r, attempts := range s.attempts {
		r.Attempts = append(r.Attempts, attempts...)
	}
	for _, r := range s.recovered {
		r.Outcome = result.Flaky
	}
	if part.Proof != result.Muted { // A held failure never reached the exit code.
		part.Recovered = len(s.recovered)
	}
	for _, r := range s.recovered {
		recoverParents(r.Test, part.Results)
	}
}

// recoverParents makes flaky each Go test above a recovered one that failed only with its subtests, once none of them fails.
func recoverParents(recovered result.Test, results []*result.Result) {
	for parent, ok := recovered.Parent(); ok; parent, ok = parent.Parent() {
		i := slices.IndexFunc(results, func(r *result.Result) bool { return r.BySubtests && r.Equal(parent) })
		if i >= 0 && !hasFailedSubtest(parent, results) {
			results[i].Outcome = result.Flaky
		}
	}
}

func hasFailedSubtest(parent result.Test, results []*result.Result) bool {
	return slices.ContainsFunc(results, func(r *result.Result) bool { return r.Fails() && r.Within(parent) && !r.Equal(parent) })
}
