// Package hook runs any command with every runner armed, and joins what those report as they start.
//
// The command runs exactly as typed. A runner that can load code of sickbay's finds its hook through the environment,
// and any other is reached through a shim. So both work behind any wrapper. docs/internals/hooks.md has the protocol.
package hook

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/relay"
)

// A Hook is code for one runner to load.
type Hook struct {
	// Name is the runner's. It starts the name of each file of events.
	Name   string
	Style  result.Style
	Loader *Loader
	// Accepts reports whether a command, with its launchers removed, starts the runner. A hook is armed whatever it says.
	Accepts func(command []string) bool
	// Reproduce is that of a runner.Reproducer.
	Reproduce func(trial runner.Trial) []string
	// CanStandBy, if set, reports whether the runner may serve a command's listings and trials with forks of one start.
	CanStandBy func(spec runner.Spec) bool
	// ShardFlags are the ways in which the runner divides a suite by itself.
	ShardFlags []runner.ShardFlags
	// LoadsAllFiles marks a runner whose process loads every file of tests before it runs any.
	LoadsAllFiles bool
	// CountsFailures marks a runner whose exit code is the number of its failures.
	CountsFailures bool
	// Callback, if set, is the part of the hook that is written in Go. It gets the arguments that follow the
	// words of arming.Callback as the Spec's command, and the armed folder as its Scratch. It returns an exit code.
	Callback func(ctx context.Context, spec runner.Spec) (int, error)
}

// A Loader brings hooks into their runners. The runners of one language may share one.
type Loader struct {
	// Name is that of the folder to which Source is copied, if there is any source.
	Name   string
	Source fs.FS
	// Arm makes the changes by which runners load the hooks from that folder.
	Arm func(a *arming.Arming, folder string) error
}

// A Shim hands each start of a runner that loads no hook to package relay.
type Shim struct {
	// Name is the runner's.
	Name string
	// Arm puts the shim in place. Handover is the shell command that takes the runner's program and arguments.
	Arm func(a *arming.Arming, handover string) error
}

// A Runner runs a command with some hooks and shims armed. It serves one job.
type Runner struct {
	Hooks []Hook
	Shims []Shim
	// Named means that the user has named these runners, so that each of them must report.
	Named bool
	// Indirect means that the command may do more than start runners, so that its exit code is not only theirs.
	Indirect bool
	// Seen names the runners that the command is known to start.
	Seen []string
	// Advice says how to have the command recorded, should no runner report.
	Advice string

	standbys standbys
	// listed holds the tests of the latest listing.
	listed atomic.Pointer[[]*result.Result]
}

var _ interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
	io.Closer
} = &Runner{}

// Run runs the command with its quarantined tests muted or left out.
func (r *Runner) Run(ctx context.Context, run runner.RunRequest) (runner.CommandResult, error) {
	finished, err := r.execute(ctx, run.Spec, newRunRequest(run), relay.Instruction{Run: &run})
	return finished.commandResult(), err
}

// RunShard runs the command as Run does, and checks that each hook kept the files that it should have.
func (r *Runner) RunShard(ctx context.Context, run runner.RunRequest, want shard.Split) (runner.CommandResult, error) {
	request := newRunRequest(run)
	request.Split = newSplit(want)
	finished, err := r.execute(ctx, run.Spec, request, relay.Instruction{Run: &run, Split: &want})
	if err != nil {
		return finished.commandResult(), err
	}

	digest, warnings := checkSplit(want, finished.starts)
	ran := finished.commandResult()
	ran.Split = digest
	ran.Sharded = !ran.Untouched
	ran.Warnings = append(warnings, ran.Warnings...)
	return ran, nil
}

// List has the runners collect their tests, and run none.
func (r *Runner) List(ctx context.Context, run runner.RunRequest) (runner.TestList, error) {
	request := newRunRequest(run)
	request.List = true
	request.Aside = true
	finished, err := r.execute(ctx, run.Spec, request, relay.Instruction{List: &run})
	listed := runner.TestList{Part: finished.chosenTests(), Unlisted: finished.unlisted(run.Rules)}
	if laterStepFailed := listed.ExitCode != nil && *listed.ExitCode != *finished.exitCode; laterStepFailed {
		listed.Warning = fmt.Sprintf("the command exited with code %d, as a check of coverage would with no test run, "+
			"so any runner after that step is not listed", *finished.exitCode)
	}
	r.listed.Store(&listed.Results)
	return listed, err
}

// RunOnly runs some tests, with their failures held.
func (r *Runner) RunOnly(ctx context.Context, only runner.OnlyRequest) (result.Part, error) {
	finished, err := r.execute(ctx, only.Spec, newOnlyRequest(only.Spec, only.Tests), relay.Instruction{Only: &only})
	return finished.chosenTests(), err
}

// Try makes a trial.
func (r *Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	asked := newTrialRequest(trial)
	finished, err := r.execute(ctx, trial.Spec, asked, relay.Instruction{Trial: &trial})
	shown := runner.TrialResult{Part: finished.chosenTests(), Forked: r.mayFork(trial.Spec, asked)}
	for _, s := range finished.starts {
		shown.Add(s.insight)
	}
	return shown, err
}

// Reproduce knows a command only where the user's starts one runner, and that has a hook.
func (r *Runner) Reproduce(trial runner.Trial) []string {
	for _, h := range r.Hooks {
		if h.Reproduce != nil && slices.Equal(r.Seen, []string{h.Name}) {
			trial.Only = r.located(trial.Only)
			return h.Reproduce(trial)
		}
	}
	return nil
}

// located returns some tests with the files and lines that the listing has for them. A trial gives only their names.
func (r *Runner) located(tests []*result.Result) []*result.Result {
	listed := r.listed.Load()
	if listed == nil {
		return tests
	}
	located := slices.Clone(tests)
	for i, test := range tests {
		isIt := func(other *result.Result) bool { return other.Project == test.Project && other.Equal(test.Test) }
		if at := slices.IndexFunc(*listed, isIt); at >= 0 {
			located[i] = (*listed)[at]
		}
	}
	return located
}

// names returns the names of the armed runners.
func (r *Runner) names() []string {
	var names []string
	for _, h := range r.Hooks {
		names = append(names, h.Name)
	}
	for _, shim := range r.Shims {
		names = append(names, shim.Name)
	}
	return names
}
