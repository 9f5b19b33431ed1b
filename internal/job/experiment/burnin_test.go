package experiment

import (
	"context"
	"slices"
	"testing"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// A scriptedRunner gives its first test an outcome by the number of the trial, and by whether it runs alone.
type scriptedRunner struct {
	runner.Lister
	outcome func(trial int, alone bool) result.Outcome
	trials  int
}

func (s *scriptedRunner) Try(_ context.Context, request runner.Trial) (runner.TrialResult, error) {
	s.trials++
	var shown runner.TrialResult
	shown.Results = []*result.Result{{Test: request.Only[0].Test, Outcome: s.outcome(s.trials, len(request.Only) == 1)}}
	return shown, nil
}

func TestBurnInStopsOnceItKnows(t *testing.T) {
	inTrial := func(number int, outcome result.Outcome) func(int, bool) result.Outcome {
		return func(trial int, _ bool) result.Outcome {
			if trial == number {
				return outcome
			}
			return result.Passed
		}
	}
	failsAlone := func(_ int, alone bool) result.Outcome {
		if alone {
			return result.Failed
		}
		return result.Passed
	}
	alwaysFails := func(int, bool) result.Outcome { return result.Failed }

	for _, c := range []struct {
		name                           string
		outcome                        func(int, bool) result.Outcome
		verdict                        gate.Decision
		trials, runs, failed, warnings int
	}{
		{name: "a sound test", outcome: inTrial(1, result.Passed), verdict: gate.Pass, trials: 10, runs: 10},
		{name: "one skip", outcome: inTrial(2, result.Skipped), verdict: gate.Pass, trials: 10, runs: 9, warnings: 1},
		{name: "a flake", outcome: inTrial(2, result.Failed), verdict: gate.Block, trials: 6, runs: 6, failed: 1},
		{name: "a test that needs its neighbour", outcome: failsAlone, verdict: gate.Pass, trials: 15, runs: 10, warnings: 1},
		{name: "a broken test", outcome: alwaysFails, verdict: gate.Block, trials: 10, runs: 5, failed: 5, warnings: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			script := &scriptedRunner{outcome: c.outcome}
			l := hanging(t)
			l.runner = script
			l.minTimeout = time.Hour
			all := []*result.Result{l.subject, {Test: result.Test{Path: []string{"neighbour"}}}}

			found := Burned{Tests: make([]BurnedTest, 1)}
			if err := l.repeat(t.Context(), BurnIn{Repeat: 10}, all[:1], all, &found); err != nil {
				t.Fatal(err)
			}
			found.weighRuns()
			found.conclude()

			got := []int{script.trials, found.Tests[0].Runs, found.Tests[0].Failed, len(found.Warnings)}
			want := []int{c.trials, c.runs, c.failed, c.warnings}
			if found.Verdict != c.verdict || !slices.Equal(got, want) {
				t.Errorf("got %v with trials, runs, failures and warnings %v; want %v with %v",
					found.Verdict, got, c.verdict, want)
			}
		})
	}
}

func TestVariablesKeepTheUsersOptions(t *testing.T) {
	conditions := triage.Conditions{Env: map[string]string{"TZ": "UTC", "LANG": "C"}, CPUs: 2, MiB: 64}
	got := variables(conditions, process.Env{"NODE_OPTIONS=--trace-warnings"})
	want := []string{
		"LANG=C", "TZ=UTC", "GOMAXPROCS=2", "GOMEMLIMIT=64MiB",
		"NODE_OPTIONS=--trace-warnings --max-old-space-size=64", "JDK_JAVA_OPTIONS=-XX:MaxRAM=64m",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
