package gotest

import (
	"context"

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

// An opener starts a session for its own kind of command. Runs of sickbay's own use plain "go test" for both kinds.
type opener func(context.Context, task) (*session, error)

func list(ctx context.Context, open opener, request runner.RunRequest) (runner.TestList, error) {
	s, err := open(ctx, task{RunRequest: request})
	if err != nil {
		return runner.TestList{}, err
	}
	return s.list(ctx)
}

func runOnly(ctx context.Context, open opener, request runner.OnlyRequest) (result.Part, error) {
	run := runner.RunRequest{Spec: request.Spec, Rules: request.Rules}
	s, err := open(ctx, task{RunRequest: run, Only: request.Tests})
	if err != nil {
		return result.Part{}, err
	}
	return s.runChosen(ctx)
}

func try(ctx context.Context, open opener, trial runner.Trial) (runner.TrialResult, error) {
	run := runner.RunRequest{Spec: trial.Spec, Rules: trial.Rules}
	s, err := open(ctx, task{RunRequest: run, Only: trial.Only})
	if err != nil {
		return runner.TrialResult{}, err
	}
	return s.trial(ctx, trial)
}

// Run runs the user's command.
func (r Runner) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	return r.run(ctx, task{RunRequest: request})
}

// RunShard runs the user's command on one shard's packages.
func (r Runner) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	return r.run(ctx, task{RunRequest: request, Split: &split})
}

// List returns the top-level tests, which it reads from the source.
func (r Runner) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	return list(ctx, r.open, request)
}

// RunOnly runs some tests, one package at a time.
func (r Runner) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	return runOnly(ctx, r.open, request)
}

// Try makes a trial, one package at a time.
func (r Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	return try(ctx, r.open, trial)
}

// Run runs the user's command.
func (g Gotestsum) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	return g.run(ctx, task{RunRequest: request})
}

// RunShard runs the user's command on one shard's packages.
func (g Gotestsum) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	return g.run(ctx, task{RunRequest: request, Split: &split})
}

// List returns the top-level tests, which it reads from the source.
func (g Gotestsum) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	return list(ctx, g.open, request)
}

// RunOnly runs some tests, one package at a time.
func (g Gotestsum) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	return runOnly(ctx, g.open, request)
}

// Try makes a trial, one package at a time.
func (g Gotestsum) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	return try(ctx, g.open, trial)
}
