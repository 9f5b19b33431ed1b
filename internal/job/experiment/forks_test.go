package experiment

import (
	"context"
	"slices"
	"testing"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// A forker's test has one outcome in a fork, and another in a new start.
type forker struct {
	runner.Lister
	inFork, inNewStart result.Outcome
	forked             []bool
}

func (f *forker) Try(_ context.Context, trial runner.Trial) (runner.TrialResult, error) {
	shown := runner.TrialResult{Forked: !trial.Fresh}
	f.forked = append(f.forked, shown.Forked)
	outcome := f.inNewStart
	if shown.Forked {
		outcome = f.inFork
	}
	shown.Results = []*result.Result{{Test: trial.Only[0].Test, Outcome: outcome}}
	return shown, nil
}

func TestAFailureThatOnlyForksHaveIsNotHeldAgainstTheTest(t *testing.T) {
	for name, c := range map[string]struct {
		runner forker
		forked []bool
	}{
		"it passes":              {forker{inFork: result.Passed, inNewStart: result.Passed}, []bool{true, true}},
		"it fails in both":       {forker{inFork: result.Failed, inNewStart: result.Failed}, []bool{true, false, true}},
		"it fails only in forks": {forker{inFork: result.Failed, inNewStart: result.Passed}, []bool{true, false, true, false, false}},
	} {
		l := hanging(t)
		l.runner = &c.runner
		l.minTimeout = time.Hour
		for range 2 {
			observed, err := l.Try(t.Context(), triage.Conditions{Workers: 1})
			if err != nil || observed.Outcome != c.runner.inNewStart {
				t.Errorf("%s: the outcome is %v, %v", name, observed.Outcome, err)
			}
		}
		if !slices.Equal(c.runner.forked, c.forked) {
			t.Errorf("%s: the trials were forks: %v", name, c.runner.forked)
		}
	}
}
