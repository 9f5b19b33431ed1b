package retry_test

import (
	"fmt"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/retry"
)

// run returns a run, with every failure held, whose first tests failed.
func run(tests, failed int) result.Part {
	part := result.Part{ExitCode: new(0), Proof: result.Muted}
	for i := range tests {
		outcome := result.Passed
		if i < failed {
			outcome = result.Failed
		}
		part.Results = append(part.Results, &result.Result{
			Test: result.Test{Path: []string{fmt.Sprint("test ", i)}}, Outcome: outcome, Attempts: []result.Attempt{{Outcome: outcome}},
		})
	}
	return part
}

func TestAMassFailureIsNotRetried(t *testing.T) {
	for _, c := range []struct{ tests, failed, retried int }{{3, 3, 3}, {19, 4, 0}, {20, 4, 4}, {5000, 100, 100}, {5000, 101, 0}} {
		if got := len(retry.New(run(c.tests, c.failed), rule.Snapshot{}, 2, nil).Pending); got != c.retried {
			t.Errorf("%+v: %d are retried", c, got)
		}
	}
}

func TestAnExitCodeBesideHeldFailuresIsNotRetried(t *testing.T) {
	part := run(10, 1)
	part.ExitCode = new(1) // as for a missed coverage threshold
	if plan := retry.New(part, rule.Snapshot{}, 2, nil); len(plan.Pending) > 0 {
		t.Errorf("%v are retried", plan.Pending)
	}
}

func TestOnlyACleanRetryRecovers(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*result.Part)
		want  gate.Decision
	}{
		"it passes":               {func(*result.Part) {}, gate.Pass},
		"it fails":                {func(p *result.Part) { p.Results[0].Outcome = result.Failed }, gate.Block},
		"it is skipped":           {func(p *result.Part) { p.Results[0].Outcome = result.Skipped }, gate.Block},
		"nothing runs":            {func(p *result.Part) { p.Results = nil }, gate.Block},
		"another project runs":    {func(p *result.Part) { p.Results[0].Project = "webkit" }, gate.Block},
		"a teardown fails":        {func(p *result.Part) { p.Errors = []result.Error{{Message: "teardown"}} }, gate.Block},
		"the runner exits with 1": {func(p *result.Part) { p.ExitCode = new(1) }, gate.Block},
	} {
		part, again := run(10, 1), run(1, 0)
		c.spoil(&again)
		plan := retry.New(part, rule.Snapshot{}, 2, nil)
		plan.Learn(again)
		plan.Apply(&part)
		if v := gate.Judge(part, rule.Snapshot{}); v.Decision != c.want || v.Decision == gate.Pass && v.Counts.Flaky != 1 {
			t.Errorf("if %s: got %s with %+v", name, v.Decision, v.Counts)
		}
	}
}
