package backtest_test

import (
	"strconv"
	"testing"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/health/backtest"
)

// excuseAll plays one test's outcomes, a build each: . is a pass, x a hard failure, and r a pass on a retry.
// It returns the hindsight of those runs, and a decision that excuses each failure.
func excuseAll(outcomes string) (backtest.Hindsight, []backtest.FailureOutcome) {
	var runs []*health.Run
	var decisions []backtest.FailureOutcome
	for i, outcome := range outcomes {
		run := &health.Run{Build: strconv.Itoa(i), Started: epoch.Add(time.Duration(i) * time.Hour)}
		runs = append(runs, run)
		if outcome == '.' {
			run.Pass(0)
			continue
		}
		failure := health.FailedTest{Signatures: signed, Hard: outcome == 'x'}
		run.Fail(failure)
		decisions = append(decisions, backtest.FailureOutcome{Run: run, Failure: failure})
	}
	return backtest.Review(runs), decisions
}

func TestHindsight(t *testing.T) {
	for outcomes, want := range map[string]backtest.Score{
		"r":              {Flaky: 1, Avoided: 1},
		".x.":            {Flaky: 1, Avoided: 1},
		"..x":            {},
		".xx.":           {},
		".....xxxx.....": {Regressed: 4, Leaked: 4},
		"xxxx":           {},
	} {
		hindsight, decisions := excuseAll(outcomes)
		if got := hindsight.Score(decisions); got != want {
			t.Errorf("%s, excused: got %+v, want %+v", outcomes, got, want)
		}

		for i := range decisions {
			decisions[i].Objection = "blocked"
		}
		if got := hindsight.Score(decisions); got != (backtest.Score{Flaky: want.Flaky, Regressed: want.Regressed}) {
			t.Errorf("%s, blocked: got %+v", outcomes, got)
		}
	}
}
