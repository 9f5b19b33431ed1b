package experiment

import (
	"context"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/workcopy"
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
	h.ran = true
	e.Results = []*result.Result{{Test: spec.Only[0].Test, Outcome: result.Passed}}
	return e, nil
}

func hanging(t *testing.T) *Lab {
	t.Helper()
	l := &Lab{
		runner:    &hanger{},
		secrets:   secretsOf(nil, nil),
		logCounts: &logCounts{},
		subject:   &result.Result{Test: result.Test{Path: []string{"a"}}},
		logFolder: t.TempDir(),
	}
	var err error
	if l.Repo, err = checkout.Find(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	if l.snapshot, err = workcopy.Take(t.Context(), l.Repo, nil); err != nil {
		t.Fatal(err)
	}
	l.ownsSnapshot = true
	t.Cleanup(func() { _ = l.Close() })
	if err := l.makeCopy(t.Context()); err != nil {
		t.Fatal(err)
	}
	l.Now = time.Now
	l.Pace.Report = func(triage.Progress) {}
	return l
}

func TestAHangIsAFailure(t *testing.T) {
	l := hanging(t)
	for _, want := range []result.Outcome{result.Passed, result.Failed} {
		if o, err := l.Try(t.Context(), triage.Conditions{}); o.Outcome != want || err != nil {
			t.Errorf("got %v, %v; want %v", o.Outcome, err, want)
		}
	}

	l = hanging(t)
	out := Burned{Tests: make([]BurnedTest, 1)}
	err := l.repeat(t.Context(), BurnIn{Repeat: 5}, []*result.Result{l.subject}, nil, &out)
	if err != nil || !strings.Contains(out.Trouble, "timed out") {
		t.Errorf("burn-in: got %+v, %v", out, err)
	}
}

func TestADataRaceIsVerifiedOnlyUnderTheDetector(t *testing.T) {
	note := &triage.Note{Test: triage.Ref{Style: result.StyleGo}, Failure: triage.Lead{Kind: triage.DataRace}}
	for command, fits := range map[string]bool{
		"go test ./no-race":         false,
		"go test -race=false":       false,
		"go test -race":             true,
		"env GOFLAGS=-race go test": true,
	} {
		l := Lab{spec: runner.Spec{Command: strings.Fields(command)}}
		if err := l.checkCommand(note); (err == nil) != fits {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
