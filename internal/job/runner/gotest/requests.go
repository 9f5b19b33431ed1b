package gotest

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

// fullRunner is all that both of this package's runners can do.
type fullRunner interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
}

var (
	_ fullRunner = Runner{}
	_ fullRunner = Gotestsum{}
)

// A task is a command, and which of its tests a session is about.
type task struct {
	runner.RunRequest
	// Only, if set, holds the only tests to run.
	Only []*result.Result
	// Split, if set, keeps the session to one shard's packages.
	Split *shard.Split
}

// requests carries out what is asked of either runner. They differ only in the user's own run,
// since those of sickbay's own use plain "go test" for both.
type requests struct{}

// Run runs the user's command.
func (requests) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	return run(ctx, task{RunRequest: request})
}

// RunShard runs the user's command on one shard's packages.
func (requests) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	return run(ctx, task{RunRequest: request, Split: &split})
}

// List returns the top-level tests, which it reads from the source.
func (requests) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	s, err := newSession(ctx, task{RunRequest: request})
	if err != nil {
		return runner.TestList{}, err
	}
	return s.list(ctx)
}

// RunOnly runs some tests, one package at a time.
func (requests) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	asked := runner.RunRequest{Spec: request.Spec, Rules: request.Rules}
	s, err := newSession(ctx, task{RunRequest: asked, Only: request.Tests})
	if err != nil {
		return result.Part{}, err
	}
	s.dropSlowFlags()
	return s.runChosen(ctx)
}

// Try makes a trial, one package at a time.
func (requests) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	asked := runner.RunRequest{Spec: trial.Spec, Rules: trial.Rules}
	s, err := newSession(ctx, task{RunRequest: asked, Only: trial.Only})
	if err != nil {
		return runner.TrialResult{}, err
	}
	s.dropSlowFlags()
	return s.trial(ctx, trial)
}

// run makes the user's own run.
func run(ctx context.Context, t task) (runner.CommandResult, error) {
	s, err := newSession(ctx, t)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	if !s.hasTests() {
		return s.emptyRun(), s.writeEmptyProfile()
	}
	if command, isGotestsum := parseGotestsum(t.Command[t.Launcher:]); isGotestsum {
		return s.runGotestsum(ctx, command)
	}
	return s.runGoTest(ctx)
}

// goTestOf returns the "go test" that a command comes to: the go command's name, its arguments, and the patterns of its packages.
func goTestOf(spec runner.Spec) (goTool string, args arguments, patterns []string) {
	words := spec.Command[spec.Launcher:]
	if command, isGotestsum := parseGotestsum(words); isGotestsum {
		args = parseArguments(command.goTestArgs)
		return "go", args, slices.Concat(args.packages, command.addedPackages(spec.Env))
	}
	typed, _ := testArguments(words)
	args = parseArguments(typed)
	return words[0], args, args.packages
}
