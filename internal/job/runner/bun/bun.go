// Package bun runs "bun test". A preload cannot keep a timeout or an uncaught error from Bun's verdict, so tests run
// as the user asked, with a JUnit report added, and a quarantined failure is confirmed afterwards.
//
// All files share one process, so the whole command is the one unit that is run again.
package bun

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// Name is the runner's.
const Name = "bun"

// Runner runs "bun test".
type Runner struct{}

var _ interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
} = Runner{}

// Accepts reports whether a command is "bun test".
func (Runner) Accepts(words []string) bool {
	_, isTest := parseCommand(words)
	return isTest
}

// RunsTests reports whether a "bun test" command is to run tests, and then end.
func (Runner) RunsTests(words []string) bool {
	typed, _ := parseCommand(words)
	return !typed.has("--help", "-h", "--watch", "--hot", "--test-worker")
}

// Run runs the user's command.
func (r Runner) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	return r.run(ctx, request, nil)
}

// RunShard runs the user's command on one shard's files.
func (r Runner) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	return r.run(ctx, request, &split)
}

func (r Runner) run(ctx context.Context, request runner.RunRequest, split *shard.Split) (runner.CommandResult, error) {
	if !r.RunsTests(request.Command[request.Launcher:]) {
		code, err := process.Run(ctx, request.Process(request.Command...))
		if err != nil {
			return runner.CommandResult{}, runner.NotStarted(err)
		}
		return runner.CommandResult{Part: result.Part{ExitCode: &code}}, nil
	}

	s := newSession(request.Spec)
	s.fixSeed()
	ran := runner.CommandResult{Sharded: split != nil || s.typed.has("--shard")}
	if request.LeavesOut() || split != nil {
		suite, err := s.list(ctx)
		if err != nil {
			return runner.CommandResult{}, runner.NotStarted(err)
		}
		if suite.incomplete {
			ran.Errors = slices.Concat(suite.Errors, suite.Unrecorded)
			return ran, nil
		}
		s.choice = chooseByRules(suite.Results, request)
		if split != nil {
			s.choice.keepTo(split.Mine(suite.files), suite.files)
			ran.Split = split.Digest(suite.files, []string{s.typed.value(patternFlags...)})
		}
		if s.choice.isEmpty() {
			ran.Errors = suite.Errors
			return ran, nil
		}
	}

	first, err := s.runChoice(ctx, s.usersRun(), s.choice)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	ran.ExitCode = &first.exitCode
	ran.Unrecorded = first.Unrecorded
	first.Unrecorded = nil
	s.first = first.Unit
	ran.SetUnits(s)
	return ran, nil
}

// List loads the command's files with a pattern that no test matches.
func (Runner) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	suite, err := newSession(request.Spec).list(ctx)
	if err != nil {
		return runner.TestList{}, err
	}
	chosen := chooseByRules(suite.Results, request)
	for _, r := range suite.Results {
		r.Withheld = chosen.leavesOut(r.Test)
	}
	return runner.TestList{Part: suite.part()}, nil
}

// RunOnly runs some tests, and loads only their files.
func (Runner) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	s := newSession(request.Spec)
	ran, err := s.runChoice(ctx, s.partialRun(), chooseExactly(request.Tests))
	if err != nil {
		return result.Part{}, err
	}
	return ran.part(), nil
}

// Try makes a trial. Bun can be given the order of files, and not that of the tests in one.
// It has no rounds and no levers, since a preload is not told which test is running.
func (Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	s := newSession(trial.Spec)
	chosen := chooseExactly(trial.Only)
	if trial.Seed != "" {
		chosen.files = nil // A seed shuffles fewer files in another way.
	}
	ran, err := s.runChoice(ctx, s.trialRun(trial), chosen)
	if err != nil {
		return runner.TrialResult{}, err
	}
	return runner.TrialResult{Part: ran.part()}, nil
}

// Reproduce implements runner.Reproducer.
func (Runner) Reproduce(trial runner.Trial) []string {
	if trial.Rounds > 1 || trial.Seeds[triage.RandomSeed] != 0 {
		return nil // A trial has neither. --rerun-each loads a file anew, and so repeats its tests in another way.
	}
	s := newSession(trial.Spec)
	chosen := chooseExactly(trial.Only)
	shortest := s.typed.without(slices.Concat(reportFlags, coverageFlags, repeatFlags, shuffleFlags, patternFlags)...)
	shortest = shortest.without("--bail", "--shard").with("-t", "^"+anyName(chosen.only)+"$")
	if trial.Seed == "" {
		shortest = shortest.withFiles(s.paths(chosen.files))
	} else {
		shortest = shortest.with("--seed=" + trial.Seed)
	}
	return slices.Concat(trial.Command[:trial.Launcher], shortest.words())
}
