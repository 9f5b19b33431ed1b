// Package hook runs commands whose runners load code of sickbay's.
//
// The command runs exactly as typed, and the environment loads the hook, so a
// hook works behind any wrapper. docs/internals/hooks.md has the protocol.
package hook

import (
	"context"
	"io/fs"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// Variable is the environment variable in which a hook finds its folder.
const Variable = "SICKBAY_HOOK"

// A Hook is code for one runner to load.
type Hook struct {
	// Name is the runner's. It starts the name of each file of events.
	Name  string
	Style result.Style
	// Accepts reports whether a command, with its launchers removed, starts the runner.
	Accepts func(command []string) bool
	// Source is copied into a folder, and Load returns the variables that make the runner load it from there.
	Source fs.FS
	Load   func(folder string, env process.Env) []string
	// Reproduce is that of a runner.Reproducer.
	Reproduce func(trial runner.Trial) []string
	// ShardFlags are the ways in which the runner divides a suite by itself.
	ShardFlags []runner.ShardFlags
}

// A Runner is the hooks of all the runners that one command starts.
type Runner []Hook

var _ interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
} = Runner{}

// Run runs the command with its quarantined tests muted or left out.
func (hooks Runner) Run(ctx context.Context, run runner.RunRequest) (runner.CommandResult, error) {
	finished, err := hooks.execute(ctx, run.Spec, newRunRequest(run))
	return finished.commandResult(), err
}

// RunShard runs the command as Run does, and checks that each hook kept the files that it should have.
func (hooks Runner) RunShard(ctx context.Context, run runner.RunRequest, want shard.Split) (runner.CommandResult, error) {
	request := newRunRequest(run)
	request.Split = newSplit(want)
	finished, err := hooks.execute(ctx, run.Spec, request)
	if err != nil {
		return finished.commandResult(), err
	}

	digest, warnings := checkSplit(want, finished.starts)
	ran := finished.commandResult()
	ran.Split = digest
	ran.Sharded = true
	ran.Warnings = append(warnings, ran.Warnings...)
	return ran, nil
}

// List has the runners collect their tests, and run none.
func (hooks Runner) List(ctx context.Context, run runner.RunRequest) (runner.TestList, error) {
	request := newRunRequest(run)
	request.List = true
	request.Aside = true
	finished, err := hooks.execute(ctx, run.Spec, request)
	return runner.TestList{Part: finished.commandResult().Part}, err
}

// RunOnly runs some tests, with their failures held.
func (hooks Runner) RunOnly(ctx context.Context, only runner.OnlyRequest) (result.Part, error) {
	finished, err := hooks.execute(ctx, only.Spec, newOnlyRequest(only.Spec, only.Tests))
	return finished.commandResult().Part, err
}

// Try makes a trial.
func (hooks Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	finished, err := hooks.execute(ctx, trial.Spec, newTrialRequest(trial))
	return runner.TrialResult{Part: finished.commandResult().Part}, err
}

// Reproduce knows a command only where the user's starts one runner.
func (hooks Runner) Reproduce(trial runner.Trial) []string {
	if len(hooks) > 1 || hooks[0].Reproduce == nil {
		return nil
	}
	return hooks[0].Reproduce(trial)
}
