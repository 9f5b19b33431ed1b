package backtest_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/result"

	"pgregory.net/rapid"
)

var epoch = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

var signed = []result.Signature{"broke"}

func history(t *rapid.T) (runs []*health.Run) {
	now, build := epoch, 0
	for range rapid.IntRange(1, 80).Draw(t, "runs") {
		if gap := rapid.SampledFrom([]time.Duration{0, 0, 1, 3, 20, 200}).Draw(t, "gap"); gap > 0 {
			now, build = now.Add(gap*time.Hour), build+1
		}
		run := &health.Run{
			Build: strconv.Itoa(build), Commit: strconv.Itoa(build / 2), Started: now, OnDefaultBranch: build%5 != 4,
			Variant: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "variant"),
		}
		for test := range health.TestNumber(3) {
			if outcome := rapid.IntRange(0, 4).Draw(t, "outcome"); outcome < 3 {
				run.Pass(test)
			} else {
				run.Fail(health.FailedTest{Test: test, Signatures: signed, Hard: outcome == 3})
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
		for _, m := range (backtest.Options{MostFailing: 2, RatePercents: []float64{30}, LeastExecutions: 1}).Candidates() {
			all, _ := backtest.Replay(m, runs)
			if early, _ := backtest.Replay(m, past); !slices.EqualFunc(early, all[:len(early)], func(a, b backtest.FailureOutcome) bool { return a.Objection == b.Objection }) {
				t.Fatalf("%s: %v became %v", m.Name, all[:len(early)], early)
			}
		}
	})
}

func TestARunIsKnownOnlyAfterTheLag(t *testing.T) {
	var runs []*health.Run
	for _, after := range []time.Duration{0, backtest.Lag - 1, backtest.Lag} {
		run := &health.Run{Started: epoch.Add(after), OnDefaultBranch: true}
		run.Fail(health.FailedTest{Signatures: signed})
		runs = append(runs, run)
	}
	if decisions, _ := backtest.Replay(backtest.Options{}.Candidates()[0], runs); decisions[1].Objection == "" || decisions[2].Objection != "" {
		t.Errorf("got %v", decisions)
	}
}

func TestAnAutomationThatEnablesOverrules(t *testing.T) {
	var runs []*health.Run
	for i := range 4 {
		run := &health.Run{Started: epoch.AddDate(0, 0, i).Add(time.Hour), OnDefaultBranch: true}
		run.Fail(health.FailedTest{Signatures: signed, Hard: true})
		runs = append(runs, run)
	}
	c := backtest.Candidate{
		Monitor: health.Monitor{Kind: health.ByFailureRate, LeastExecutions: 1}, Vetoes: []health.Monitor{{Kind: health.ByBreakage, Alarm: new(3.0)}},
	}
	if decisions, _ := backtest.Replay(c, runs); decisions[2].Objection != "" || decisions[3].Objection == "" {
		t.Errorf("got %v", decisions)
	}
}
