package rule

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
)

// The fixed parts of the evidence conditions.
const (
	// ProofDays is how many days a proven flake counts.
	ProofDays = 30
	// LastExecutions is how many of a test's latest executions are looked at for hard failures.
	LastExecutions = 10
	// Attempts is the number of attempts in a report from which on one must have passed.
	Attempts = 3
)

// Evidence is a guard that excuses a failure, and not a test. It holds what the history knew of one test,
// in one project, when the job's run started. A failure is "hard" if no retry passed.
type Evidence struct {
	// Signatures are the IDs of the signatures of the test's proven flakes.
	Signatures []string `json:"signatures"`
	// AnySignature lets those flakes vouch for a failure with another signature.
	AnySignature bool `json:"anySignature,omitzero"`
	// FailedLast means that the test's previous execution in the job's variant was a hard failure.
	FailedLast bool `json:"failedLast,omitzero"`
	// Hard counts the hard failures among the test's last executions, in all variants.
	Hard int `json:"hard,omitzero"`
	// MostHard is the most of those hard failures that there may be.
	MostHard int `json:"mostHard"`
	// MostFailing is the most tests that may fail in the run.
	MostFailing int `json:"mostFailing"`
	// NeedsPass is set by a job that can run the test again. A rerun then decides, in place of those conditions.
	NeedsPass bool `json:"needsPass,omitzero"`
	// Record says how often the test flakes, and so how many reruns it gets.
	Record FlakeRecord `json:"record,omitzero"`
}

// A FlakeRecord counts some runs of a test, and those in which its first attempt failed.
type FlakeRecord struct {
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
}

// Objection names the first condition that a failure with some signatures does not meet, in a run in which a number of
// tests failed. It returns "" if the failure can be excused.
func (e *Evidence) Objection(signatures []result.Signature, failing int) string {
	switch {
	case len(e.Signatures) == 0:
		return fmt.Sprintf("it has no proven flake in the last %d days", ProofDays)
	case !e.AnySignature && !Known(e.Signatures, signatures):
		return "its proven flakes failed in other ways"
	case e.FailedLast:
		return "it failed the last time in this variant too"
	case e.Hard > e.MostHard:
		return fmt.Sprintf("it failed %d of its last %d executions", e.Hard, LastExecutions)
	case failing > e.MostFailing:
		return fmt.Sprintf("%d tests failed in this run, and the limit is %d", failing, e.MostFailing)
	default:
		return ""
	}
}

// Known reports whether every one of some signatures has its ID in a list.
func Known(ids []string, signatures []result.Signature) bool {
	for _, signature := range signatures {
		if !slices.Contains(ids, signature.ID()) {
			return false
		}
	}
	return true
}

// OnEvidence reports whether the rule has an evidence guard.
// The test of such a rule stays in the required lane, and its state stays enabled.
func (q *Rule) OnEvidence() bool {
	return q.Evidence != nil
}

// missOnEvidence says what keeps the rule's evidence from excusing a failure of its own test, if anything does.
func (q *Rule) missOnEvidence(r *result.Result, failing int) (miss Miss, missed bool) {
	evidence := q.Evidence
	awaitsRerun := evidence.NeedsPass && !r.PassedOnce()
	if isKnownFlake := len(evidence.Signatures) > 0; isKnownFlake && (r.Reruns != nil || awaitsRerun) {
		objection := evidence.objectionAfterReruns(r)
		return Miss{Rule: q, Obstacle: NeverPassed, Objection: objection}, objection != ""
	}

	if objection := evidence.Objection(r.Signatures(), failing); objection != "" {
		return Miss{Rule: q, Obstacle: Unconvincing, Objection: objection}, true
	}
	if len(r.Attempts) >= Attempts && !r.PassedOnce() {
		return Miss{Rule: q, Obstacle: NeverPassed, Objection: noAttemptPassed(r)}, true
	}
	return Miss{}, false
}

func noAttemptPassed(r *result.Result) string {
	return fmt.Sprintf("no attempt passed, of %d", len(r.Attempts))
}

// objectionAfterReruns says why a known flake's reruns do not excuse its failure, or returns "" if they do.
func (e *Evidence) objectionAfterReruns(r *result.Result) string {
	switch {
	case r.Reruns != nil && r.Reruns.Doubt != "":
		return r.Reruns.Doubt
	case r.Reruns == nil && len(r.Attempts) > 1:
		return noAttemptPassed(r)
	case r.Reruns == nil || r.Reruns.Passed && r.Outcome == result.Failed:
		return "it has passed no rerun"
	case r.Reruns.Passed:
		return ""
	}

	failedAll := fmt.Sprintf("it failed all %d reruns in its usual company too", r.Reruns.Failed)
	if e.Record.Runs == 0 {
		return failedAll
	}
	return fmt.Sprintf("%s, which its record of %d failed in %d runs cannot explain", failedAll, e.Record.Failed, e.Record.Runs)
}

// KnownFlake returns the guard of the evidence rule that picks a result, or nil unless its test has a proven flake.
func (m *Matches) KnownFlake(r *result.Result) *Evidence {
	for _, position := range m.Picking(r) {
		if q := m.index.rules[position]; q.OnEvidence() && len(q.Evidence.Signatures) > 0 {
			return q.Evidence
		}
	}
	return nil
}

// countFailing counts the tests that failed an attempt, for an evidence guard's limit. It leaves out the tests that are
// quarantined whatever the evidence says, and those that failed only through their subtests.
func countFailing(rules []*Rule, results []*result.Result) int {
	return countUncovered(Match(withoutEvidence(rules), results), results)
}

// withoutEvidence returns a new list of the rules that have no evidence guard.
func withoutEvidence(rules []*Rule) []*Rule {
	return slices.DeleteFunc(slices.Clone(rules), (*Rule).OnEvidence)
}

// countUncovered returns how many results failed an attempt of their own, and are not quarantined anyway.
func countUncovered(quarantinedAnyway *Matches, results []*result.Result) int {
	failing := 0
	for _, r := range results {
		if r.FailedAnAttempt() && !r.BySubtests && !quarantinedAnyway.Covers(r) {
			failing++
		}
	}
	return failing
}
