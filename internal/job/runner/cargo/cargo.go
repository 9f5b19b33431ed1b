// Package cargo runs "cargo test" and cargo-nextest.
//
// Under "cargo test" (test.go), Cargo starts each test binary, and rustdoc, through a wrapper that takes its orders from
// this process (wrapper.go). So tests are chosen one binary at a time, and Cargo never hears of a muted failure (harness.go).
//
// nextest (nextest.go) gives each test a process of its own, so a failure can hide only the tests that it keeps from
// starting. sickbay turns fail-fast off, reads nextest's report, and holds that against its listing.
package cargo

import (
	"context"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
)

// A Runner runs one of Cargo's two test commands.
type Runner struct{ tool tool }

// Test runs "cargo test", and Nextest runs "cargo nextest run".
var (
	Test    = Runner{tool: cargoTest{}}
	Nextest = Runner{tool: nextest{}}
)

var _ interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
	runner.FailureCoder
} = Runner{}

// A tool is what differs between the two runners.
type tool interface {
	// parse takes a command apart, and reports whether it is this tool's.
	parse(words []string) (command, bool)
	// execute carries out a task.
	execute(ctx context.Context, t task) (runner.CommandResult, error)
	// reproduce returns the command that runs just some tests, or nil.
	reproduce(c command, trial runner.Trial) []string
	armShim(a *arming.Arming, handover string)
	failureCode() int
}

// Accepts reports whether a command is this runner's.
func (r Runner) Accepts(words []string) bool {
	_, accepted := r.tool.parse(words)
	return accepted
}

// RunsTests reports whether a command that the runner accepts is to run tests, and not only to build or list them.
func (r Runner) RunsTests(words []string) bool {
	c, _ := r.tool.parse(words)
	return c.runsTests()
}

// ArmShim hands over each call of cargo that may be this runner's. Other calls start no process of sickbay's.
func (r Runner) ArmShim(a *arming.Arming, handover string) error {
	r.tool.armShim(a, handover+` "$sickbay_program" "$@"`)
	return nil
}

// FailureCodes implements runner.FailureCoder.
func (r Runner) FailureCodes() []int { return []int{r.tool.failureCode()} }

// Run runs the user's command.
func (r Runner) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	return r.execute(ctx, task{RunRequest: request})
}

// RunShard runs the user's command on one shard's test binaries.
func (r Runner) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	return r.execute(ctx, task{RunRequest: request, split: &split})
}

// List builds the tests, and names them.
func (r Runner) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	listed, err := r.execute(ctx, task{RunRequest: request, aside: true, listing: true})
	return runner.TestList{Part: listed.Part}, err
}

// RunOnly runs some tests, with their failures held.
func (r Runner) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	ran, err := r.execute(ctx, taskAside(request.Spec, request.Tests))
	return ran.Part, err
}

// Try makes a trial. Neither tool can run a test twice in one process, so each test has one round.
func (r Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	t := taskAside(trial.Spec, trial.Only)
	if !trial.AsTyped {
		t.workers = trial.Workers
		t.order = trial.Only
		t.seed = trial.Seed
	}
	ran, err := r.execute(ctx, t)
	return runner.TrialResult{Part: ran.Part}, err
}

// Reproduce implements runner.Reproducer.
func (r Runner) Reproduce(trial runner.Trial) []string {
	if trial.Rounds > 1 {
		return nil
	}
	c, _ := r.tool.parse(trial.Command[trial.Launcher:])
	words := r.tool.reproduce(c, trial)
	if words == nil {
		return nil
	}
	return trial.Launch(words...).Args
}

func (r Runner) execute(ctx context.Context, t task) (runner.CommandResult, error) {
	t.command, _ = r.tool.parse(t.Command[t.Launcher:])
	if !t.command.runsTests() {
		return t.runAsTyped(ctx)
	}
	ran, err := r.tool.execute(ctx, t)
	ran.FailureCodes = r.FailureCodes()
	return ran, err
}
