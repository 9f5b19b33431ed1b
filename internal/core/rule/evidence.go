package rule

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
)

// The fixed parts of the evidence conditions.
const (
	// ProofDays is how long a proven flake counts.
	ProofDays = 30
	// LastExecutions is how many of a test's are looked at for hard failures.
	LastExecutions = 10
	// Attempts is how many a test gets in all, of which one must pass.
	Attempts = 3
)

// Evidence is a guard that excuses a failure, and not a test. It holds what history
// knew of one test, in one project, when the job's run started.
type Evidence struct {
	// Signatures are the IDs of those of its proven flakes.
	Signatures   []string `json:"signatures"`
	AnySignature bool     `json:"anySignature,omitzero"`
	// FailedLast means that its previous execution in the job's variant was a hard failure.
	FailedLast bool `json:"failedLast,omitzero"`
	// Hard counts the hard failures among its last executions, in all variants, and MostHard is the most that there may be.
	Hard     int `json:"hard,omitzero"`
	MostHard int `json:"mostHard"`
	// MostFailing is the most tests that may fail in the run.
	MostFailing int `json:"mostFailing"`
	// NeedsPass is set by a job that can run the test again.
	NeedsPass bool `json:"needsPass,omitzero"`
}

// Objection names the first condition that a failure does not meet, in a run where so many tests failed. It returns "" to excuse it.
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
	}
	return ""
}

// Known reports whether each of some signatures has its ID among those given.
func Known(ids []string, signatures []result.Signature) bool {
	return !slices.ContainsFunc(signatures, func(s result.Signature) bool { return !slices.Contains(ids, s.ID()) })
}

// weigh returns what keeps a rule's evidence from excusing a failure of its own test, if anything does.
func (m *Matches) weigh(q *Rule, r *result.Result) *Miss {
	if objection := q.Evidence.Objection(r.Signatures(), m.failing); objection != "" {
		return &Miss{q, Unconvincing, objection}
	}
	if (q.Evidence.NeedsPass || len(r.Attempts) >= Attempts) && !r.PassedOnce() {
		return &Miss{q, NeverPassed, fmt.Sprintf("no attempt passed, of %d", len(r.Attempts))}
	}
	return nil
}

// countFailing counts the tests that failed an attempt, but for those that are quarantined whatever the evidence says.
func (m *Matches) countFailing(results []*result.Result) {
	if !slices.ContainsFunc(m.rules, (*Rule).OnEvidence) {
		return
	}
	outright := Match(slices.DeleteFunc(slices.Clone(m.rules), (*Rule).OnEvidence), results)
	for _, r := range results {
		if r.FailedAnAttempt() && !r.BySubtests && !outright.Covers(r) {
			m.failing++
		}
	}
}

// OnEvidence reports whether the rule has that guard. Its test stays in the required lane, and its state stays enabled.
func (q *Rule) OnEvidence() bool { return q.Evidence != nil }
