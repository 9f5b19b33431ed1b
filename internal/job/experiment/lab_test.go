package experiment

import (
	"context"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// A hanger passes its test once, and then never ends.
type hanger struct {
	runner.Lister
	ran bool
}

func (h *hanger) Try(ctx context.Context, spec runner.Trial) (e runner.TrialResult, _ error) {
	if h.ran {
		<-ctx.Done()
		return e, ctx.Err()
	}
	h.ran, e.Results = true, []*result.Result{{Test: spec.Only[0].Test, Outcome: result.Passed}}
	return e, nil
}

func hanging(t *testing.T) *Lab {
	t.Helper()
	l := &Lab{scratch: t.TempDir(), kept: t.TempDir(), usual: map[string]time.Duration{}, subject: &result.Result{Test: result.Test{Path: []string{"a"}}}}
	l.Repo.Root, l.runner = t.TempDir(), &hanger{}
	l.Now, l.Pace.Report = time.Now, func(triage.Progress) {}
	l.secrets = secretsOf(nil, nil)
	return l
}

func TestAHangIsAFailure(t *testing.T) {
	l := hanging(t)
	for _, want := range []result.Outcome{result.Passed, result.Failed} {
		if o, err := l.Try(t.Context(), triage.Conditions{}); o.Outcome != want || err != nil {
			t.Errorf("got %v, %v; want %v", o.Outcome, err, want)
		}
	}
	l, out := hanging(t), Burned{Tests: make([]BurnedTest, 1)}
	if err := l.burn(t.Context(), BurnIn{Repeat: 5}, []*result.Result{l.subject}, nil, &out); err != nil || !strings.Contains(out.Trouble, "timed out") {
		t.Errorf("burn-in: got %+v, %v", out, err)
	}
}

func TestADataRaceIsVerifiedOnlyUnderTheDetector(t *testing.T) {
	note := &triage.Note{Test: triage.Ref{Style: result.StyleGo}, Failure: triage.Lead{Kind: triage.DataRace}}
	for command, fits := range map[string]bool{"go test ./no-race": false, "go test -race=false": false, "go test -race": true, "env GOFLAGS=-race go test": true} {
		l := Lab{spec: runner.Spec{Command: strings.Fields(command)}}
		if err := l.checkCommand(note); (err == nil) != fits {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
