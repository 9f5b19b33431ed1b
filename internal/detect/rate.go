package detect

import (
	"fmt"
	"time"
)

// FailureRate mutes each test that failed more than a share of its executions in the last 7 days, whyever it did.
type FailureRate struct {
	Threshold       float64
	LeastExecutions int

	tests []rate
}

const window = 7

type rate struct {
	// days holds today's counts and then earlier days'.
	days  [window]struct{ executions, failures int }
	muted bool
}

// Observe counts a run's attempts.
func (m *FailureRate) Observe(run *Run) {
	for _, t := range run.Passed {
		at(&m.tests, t).days[0].executions++
	}
	for _, f := range run.Failures {
		today := &at(&m.tests, f.Test).days[0]
		if today.executions, today.failures = today.executions+1, today.failures+1; !f.Hard {
			today.executions++
		}
	}
}

// Tick releases, keeps and adds in one step, so a test that stays over the threshold is never unprotected.
func (m *FailureRate) Tick(time.Time) {
	for i := range m.tests {
		r, executions, failures := &m.tests[i], 0, 0
		for _, d := range r.days {
			executions, failures = executions+d.executions, failures+d.failures
		}
		r.muted = executions >= m.LeastExecutions && float64(failures) > m.Threshold*float64(executions)
		copy(r.days[1:], r.days[:])
		r.days[0].executions, r.days[0].failures = 0, 0
	}
}

// Holds reports whether a test is muted.
func (m *FailureRate) Holds(t Test, _ time.Time) bool { return at(&m.tests, t).muted }

// Objects lets any failure of a muted test through.
func (m *FailureRate) Objects(run *Run, f Failure) string {
	if m.Holds(f.Test, run.Started) {
		return ""
	}
	return fmt.Sprintf("its failure rate was not above %g%%", 100*m.Threshold)
}
