package backtest_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"sickbay/internal/backtest"
	"sickbay/internal/detect"

	"pgregory.net/rapid"
)

var epoch = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

func history(t *rapid.T) (runs []*detect.Run) {
	now, build := epoch, 0
	for range rapid.IntRange(1, 80).Draw(t, "runs") {
		if gap := rapid.SampledFrom([]time.Duration{0, 0, 1, 3, 20, 200}).Draw(t, "gap"); gap > 0 {
			now, build = now.Add(gap*time.Hour), build+1
		}
		run := &detect.Run{
			Build: strconv.Itoa(build), Commit: strconv.Itoa(build / 2), Started: now, OnDefaultBranch: true,
			Variant: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "variant"),
		}
		for test := range detect.Test(3) {
			if outcome := rapid.IntRange(0, 4).Draw(t, "outcome"); outcome < 3 {
				run.Passed = append(run.Passed, test)
			} else {
				run.Failures = append(run.Failures, detect.Failure{Test: test, Hard: outcome == 3})
			}
		}
		runs = append(runs, run)
	}
	return runs
}

func TestCuttingOffTheFutureChangesNoDecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := history(t)
		past := runs[:rapid.IntRange(0, len(runs)).Draw(t, "cut")]
		for _, monitor := range []func() detect.Monitor{
			func() detect.Monitor { return &detect.Evidence{MostFailing: 2} },
			func() detect.Monitor { return &detect.FailureRate{Threshold: 0.3} },
		} {
			all, _ := backtest.Replay(monitor(), runs, 3)
			if early, _ := backtest.Replay(monitor(), past, 3); !slices.Equal(early, all[:len(early)]) {
				t.Fatalf("%v became %v", all[:len(early)], early)
			}
		}
	})
}

func TestARunIsKnownOnlyAfterTheLag(t *testing.T) {
	flake := []detect.Failure{{}}
	runs := []*detect.Run{{Started: epoch, Failures: flake}, {Started: epoch.Add(backtest.Lag - 1), Failures: flake}, {Started: epoch.Add(backtest.Lag), Failures: flake}}
	if decisions, _ := backtest.Replay(&detect.Evidence{MostFailing: 3}, runs, 1); decisions[1].Objection == "" || decisions[2].Objection != "" {
		t.Errorf("got %v", decisions)
	}
}
