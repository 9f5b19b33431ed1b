package job

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/choose"
)

// A fakeRunner can only run. It answers each call with the next of its runs, and notes the call.
//
// A run is written as its tests and then its exit code. A test that ends in "!" failed, and one in "~" skipped itself.
type fakeRunner struct {
	proof result.Proof
	runs  []string
	calls []string
}

func (f *fakeRunner) next(call string) result.Part {
	f.calls = append(f.calls, call)
	if len(f.runs) == 0 {
		return result.Part{Report: result.Report{Errors: []result.Error{{Message: "one call too many"}}}}
	}
	words := strings.Fields(f.runs[0])
	f.runs = f.runs[1:]

	code, _ := strconv.Atoi(words[len(words)-1])
	part := result.Part{ExitCode: &code, Proof: f.proof}
	for _, word := range words[:len(words)-1] {
		r := &result.Result{Test: result.Test{Path: []string{strings.TrimRight(word, "!~")}}, Outcome: result.Passed}
		if strings.HasSuffix(word, "!") {
			r.Outcome = result.Failed
		}
		if strings.HasSuffix(word, "~") {
			r.Outcome = result.Skipped
			r.SelfSkipped = true
		}
		r.Attempts = []result.Attempt{{Outcome: r.Outcome}}
		part.Results = append(part.Results, r)
	}
	return part
}

func (f *fakeRunner) Run(context.Context, runner.RunRequest) (runner.CommandResult, error) {
	return runner.CommandResult{Part: f.next("run")}, nil
}

// A fullRunner has the optional interfaces too.
type fullRunner struct{ *fakeRunner }

func (f fullRunner) List(context.Context, runner.RunRequest) (runner.TestList, error) {
	return runner.TestList{Part: f.next("list")}, nil
}

func (f fullRunner) RunOnly(context.Context, runner.OnlyRequest) (result.Part, error) {
	return f.next("only"), nil
}

func (f fullRunner) RunShard(context.Context, runner.RunRequest, shard.Split) (runner.CommandResult, error) {
	return runner.CommandResult{Part: f.next("shard"), Sharded: true}, nil
}

func (f fullRunner) Try(context.Context, runner.Trial) (runner.TrialResult, error) {
	return runner.TrialResult{Part: f.next("try")}, nil
}

// A unitRunner cannot mute, runs its one unit again, and says with 100 that tests failed.
type unitRunner struct {
	*fakeRunner
	first []*result.Unit
}

func (u *unitRunner) nextUnits(call string) ([]*result.Unit, int) {
	part := u.next(call)
	return []*result.Unit{{Name: "shop", Results: part.Results, Clean: *part.ExitCode == 0}}, *part.ExitCode
}

func (u *unitRunner) Run(context.Context, runner.RunRequest) (runner.CommandResult, error) {
	units, code := u.nextUnits("run")
	u.first = units
	ran := runner.CommandResult{Part: result.Part{ExitCode: &code}}
	ran.SetUnits(u)
	return ran, nil
}

func (u *unitRunner) Rerun(context.Context, confirm.Step) ([]*result.Unit, int, error) {
	units, code := u.nextUnits("rerun")
	return units, code, nil
}

func (u *unitRunner) FailureCodes() []int                       { return []int{100} }
func (u *unitRunner) FirstUnits() []*result.Unit                { return u.first }
func (u *unitRunner) Planned(context.Context) ([]string, error) { return []string{"shop"}, nil }

// A fakeHistory has no rules and no earlier runs, and keeps the part that it is given.
type fakeHistory struct{ recorded result.Part }

func (*fakeHistory) Start(_ context.Context, _ result.Lane, manifest rule.Snapshot) rule.Snapshot {
	return manifest
}

func (*fakeHistory) Plan(context.Context, result.Lane, shard.Choice) (shard.Plan, error) {
	return make(shard.Plan, 2), nil
}

func (*fakeHistory) Base(context.Context) string { return "" }

func (*fakeHistory) Blame(context.Context, *gate.Verdict) {}

func (*fakeHistory) RunsThatPassed(context.Context, *result.Result) iter.Seq[[]*result.Result] {
	return func(func([]*result.Result) bool) {}
}

func (*fakeHistory) WithoutMisledRules(snapshot rule.Snapshot, _ result.Part) rule.Snapshot {
	return snapshot
}

func (*fakeHistory) Judge(_ context.Context, part result.Part, snapshot rule.Snapshot) gate.Verdict {
	return gate.Judge(part, snapshot)
}

func (h *fakeHistory) Finish(_ context.Context, part result.Part, _ rule.Snapshot) (api.Receipt, error) {
	h.recorded = part
	return api.Receipt{}, nil
}

// A testJob is shard 1 of 2 of a suite in which the test Q is muted.
type testJob struct {
	*job
	stored  fakeHistory
	notices []string
}

func newTestJob(t *testing.T, r runner.Runner, request Request) *testJob {
	t.Helper()
	j := &testJob{}
	dir := t.TempDir()
	unchanged := func(text string) string { return text }
	request.Spec.Repo = checkout.Repo{Root: dir, Dir: dir}
	request.Snapshot.Rules = []*rule.Rule{{Selector: rule.Selector{Test: "Q"}, Action: rule.Mute}}
	request.Redaction = rule.Redaction{Text: unchanged, Name: unchanged}
	request.Notify = func(message string) { j.notices = append(j.notices, message) }
	request.Now = func() time.Time { return time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC) }

	var err error
	j.job, err = request.startWith(choose.Chosen{Runner: r, Name: "fake"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.close)
	j.history = &j.stored
	j.origin.Shard = result.NewShard(1, 2)
	return j
}

func TestRun(t *testing.T) {
	plain := func(f *fakeRunner) runner.Runner { return f }
	full := func(f *fakeRunner) runner.Runner { return fullRunner{f} }
	units := func(f *fakeRunner) runner.Runner { return &unitRunner{fakeRunner: f} }
	for _, c := range []struct {
		name    string
		runner  func(*fakeRunner) runner.Runner
		proof   result.Proof
		request Request
		// runs answer the calls, which are to be just these. The first reason is of the kind blocks, or there is none.
		runs, calls string
		blocks      gate.ReasonKind
		notice      string
	}{
		{name: "a green run", runner: plain, runs: "A Q 0", calls: "run"},
		{name: "a real failure", runner: plain, runs: "A! Q! 1", calls: "run", blocks: gate.KindFailure},
		{name: "the whole command confirms", runner: plain, runs: "A Q! 1, A Q 0", calls: "run run"},
		{name: "or shows what was hidden", runner: plain, runs: "Q! 1, Q B! 1", calls: "run run", blocks: gate.KindFailure},
		{name: "or proves nothing", runner: plain, runs: "Q! 1, Q! 1, Q! 1", calls: "run run run", blocks: gate.KindUnproven},
		{name: "muting needs no second run", runner: plain, proof: result.Muted, runs: "A Q! 0", calls: "run"},
		{name: "but exit 0", runner: plain, proof: result.Muted, runs: "A Q! 1", calls: "run", blocks: gate.KindExitCode},
		{name: "a chooser is never run whole again", runner: full, runs: "Q! 1", calls: "run", blocks: gate.KindUnproven},

		{name: "a runner's own failure code", runner: units, runs: "A Q! 100, A Q! 100, A 0", calls: "run rerun rerun"},
		{name: "and no other", runner: units, runs: "A Q! 100, A Q! 1", calls: "run rerun", blocks: gate.KindOutside},

		{name: "a doubtful skip", runner: plain, proof: result.Muted, runs: "Q! A~ 0", calls: "run", blocks: gate.KindOutside},
		{name: "that a trial clears", runner: full, proof: result.Muted, runs: "Q! A~ 0, Q A~ 0", calls: "run try"},
		{
			name: "or does not", runner: full, proof: result.Muted,
			runs: "Q! A~ 0, Q A 0", calls: "run try", blocks: gate.KindOutside,
		},

		{
			name: "a retry", runner: full, proof: result.Muted, request: Request{Retries: 2},
			runs: "A! B 0, A! 0, A 0", calls: "run only only", notice: "retry 2 of 2",
		},
		{
			name: "a shard that only labels", runner: plain, request: Request{Split: true},
			runs: "A 0", calls: "run", notice: "--shard only labels",
		},
		{name: "a shard", runner: full, request: Request{Split: true}, runs: "A 0", calls: "shard"},
		{name: "an empty shard", runner: full, request: Request{Split: true}, runs: "0, A 0", calls: "shard list"},
		{
			name: "of an empty suite", runner: full, request: Request{Split: true},
			runs: "0, 0", calls: "shard list", blocks: gate.KindNoTests,
		},
		{name: "observing runs once", runner: plain, request: Request{Observe: true}, runs: "A Q! 1", calls: "run"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fake := &fakeRunner{proof: c.proof, runs: strings.Split(c.runs, ",")}
			j := newTestJob(t, c.runner(fake), c.request)
			ending, err := j.run(t.Context())
			if err != nil {
				t.Fatal(err)
			}

			if got := strings.Join(fake.calls, " "); got != c.calls {
				t.Errorf("the calls were %q, want %q", got, c.calls)
			}
			var blocks gate.ReasonKind
			if reasons := ending.Verdict.Reasons; len(reasons) > 0 {
				blocks = reasons[0].Kind
			}
			if blocks != c.blocks {
				t.Errorf("the reasons are %+v, want the first to be %q", ending.Verdict.Reasons, c.blocks)
			}
			if !strings.Contains(strings.Join(j.notices, "\n"), c.notice) {
				t.Errorf("the notices are %q, want one with %q", j.notices, c.notice)
			}
		})
	}
}

func TestARunnerThatOnlyRunsRefusesWhatNeedsMore(t *testing.T) {
	for want, request := range map[string]Request{
		"--retries": {Retries: 1},
		"--lane":    {Lane: result.LaneRequired},
		"--plan":    {Split: true, Plan: make(shard.Plan, 2)},
	} {
		fake := &fakeRunner{}
		_, err := newTestJob(t, fake, request).run(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "fake") || fake.calls != nil {
			t.Errorf("%s: got the error %v, after the calls %q", want, err, fake.calls)
		}
	}
	if _, err := newTestJob(t, &fakeRunner{}, Request{}).check(t.Context(), nil); err == nil {
		t.Error("the manifest was checked against a runner that cannot list")
	}
}

func TestThePartIsOneExecutionOfItsRunner(t *testing.T) {
	j := newTestJob(t, &unitRunner{fakeRunner: &fakeRunner{runs: []string{"Q! 100", "Q A 0"}}}, Request{})
	if _, err := j.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	executions := j.stored.recorded.Executions
	if len(executions) != 1 {
		t.Fatalf("got %d executions", len(executions))
	}
	e := executions[0]
	asRun := e.Runner == "fake" && *e.ExitCode == 100 && slices.Equal(e.FailureCodes, []int{100})
	if !asRun || e.Proof != result.Confirmed || len(e.Results) != 2 {
		t.Errorf("got %+v", e)
	}
}

// A runnerFunc is a runner that is one function.
type runnerFunc func() (runner.CommandResult, error)

func (f runnerFunc) Run(context.Context, runner.RunRequest) (runner.CommandResult, error) { return f() }

func TestObservingRunsTheBareCommandOnlyIfItNeverStarted(t *testing.T) {
	const shell = "/bin/sh"
	if _, err := os.Stat(shell); err != nil {
		t.Skip("there is no shell")
	}
	for _, c := range []struct {
		err      error
		runsBare bool
		exitCode int
	}{
		{err: runner.NotStarted(errors.New("no toolchain")), runsBare: true, exitCode: 7},
		{err: errors.New("its output was lost"), exitCode: 1},
		{err: nil, exitCode: 1},
	} {
		broken := runnerFunc(func() (runner.CommandResult, error) { return runner.CommandResult{}, c.err })
		spec := runner.Spec{Command: []string{shell, "-c", ": > ran; exit 7"}}
		j := newTestJob(t, broken, Request{Spec: spec, Observe: true})
		j.observe(t.Context())

		_, err := os.Stat(filepath.Join(j.Spec.Repo.Dir, "ran"))
		ranBare := err == nil
		if code := *j.stored.recorded.ExitCode; ranBare != c.runsBare || code != c.exitCode {
			t.Errorf("after %v: it ran the command: %t, and has the exit code %d", c.err, ranBare, code)
		}
	}
}

func TestObservingRedactsOnceAndRecordsNoProof(t *testing.T) {
	leaky := runnerFunc(func() (runner.CommandResult, error) {
		part := (&fakeRunner{proof: result.Muted, runs: []string{"secret 1"}}).next("run")
		part.Errors = []result.Error{{Message: "teardown", Detail: "secret"}}
		return runner.CommandResult{Part: part}, nil
	})
	j := newTestJob(t, leaky, Request{Observe: true})
	mark := func(text string) string { return strings.ReplaceAll(text, "secret", "<secret>") }
	j.Redaction = rule.Redaction{Text: mark, Name: mark}
	verdict := j.observe(t.Context()).Verdict

	recorded := j.stored.recorded
	for _, got := range []string{recorded.Results[0].Name(), recorded.Errors[0].Detail, verdict.Reasons[0].Detail} {
		if got != "<secret>" {
			t.Errorf("got %q, want it marked once", got)
		}
	}
	if recorded.Proof != result.NoProof || recorded.Executions[0].Proof != result.NoProof {
		t.Errorf("the part has the proof %s, and its execution %s", recorded.Proof, recorded.Executions[0].Proof)
	}
}
