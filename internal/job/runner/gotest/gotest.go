// Package gotest runs "go test" and gotestsum. Neither has hooks, so tests run
// as the user asked, and a quarantined failure is confirmed afterwards.
//
// Each request opens a session, which first works out which tests to leave out or keep to (choose.go) and which
// packages are its shard's (split.go). It then makes the user's own run (this file, or gotestsum.go), and any runs of
// sickbay's own (rerun.go, trial.go). A run gives a unit for each package, which annotate.go completes from the source.
//
// A series of trials builds each package's binary once (binary.go), with a probe in it (package instrument).
// Each trial then starts that binary (start.go), and tells the probe what to do (probing.go).
package gotest

import (
	"context"
	"io"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/gojson"
)

// Runner runs "go test".
type Runner struct{ requests }

// Accepts reports whether a command is "go test".
func (Runner) Accepts(command []string) bool {
	_, ok := testArguments(command)
	return ok
}

// runGoTest runs the command with -json, and prints what it would have printed without.
func (s *session) runGoTest(ctx context.Context) (runner.CommandResult, error) {
	if s.args.runNoTests() {
		return s.runAsTyped(ctx)
	}

	packages := s.args.packages
	if targets := s.targets(); targets != nil {
		packages = targets
	}
	overrides, err := s.choosingFlags(s.chosenPackages(), s.skippedNames(nil))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	overrides = append(overrides, "-json")

	wantsJSON := s.args.isOn("json")
	text := newConsole(s.task.Stdout, s.task.Stderr, s.args)
	show := func(line []byte, event gojson.Line) {
		if wantsJSON {
			_, _ = io.WriteString(s.task.Stdout, string(line)+"\n")
		} else {
			text.print(event)
		}
	}
	units, exitCode, err := s.stream(ctx, s.args.with(packages, overrides...), show)
	text.close()
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}

	ran, err := s.finishUsersRun(ctx, units, exitCode)
	ran.DataOnStdout = wantsJSON
	return ran, err
}

// hasTests reports whether choosing and splitting have left anything to run.
func (s *session) hasTests() bool {
	choseNothing := s.narrowed && len(s.only) == 0 && len(s.brokenPackages) == 0
	shardIsEmpty := s.divided && len(s.listed) == 0
	return !choseNothing && !shardIsEmpty
}

// emptyRun returns the result of a run that has no tests, and so is not made.
func (s *session) emptyRun() runner.CommandResult {
	return runner.CommandResult{
		Part:     result.Part{Split: s.splitDigest},
		Sharded:  s.splitDigest != "",
		Warnings: s.warnings(nil),
	}
}

// runAsTyped runs the user's command unchanged, and reads nothing but its exit code.
func (s *session) runAsTyped(ctx context.Context) (runner.CommandResult, error) {
	exitCode, err := process.Run(ctx, s.task.Process(s.task.Command...))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	return runner.CommandResult{Part: result.Part{ExitCode: &exitCode}, DataOnStdout: s.args.isOn("json")}, nil
}

// finishUsersRun makes the result of the user's own run from its units, and keeps them for confirming failures.
// The command has run by now, so the result is whole even where the source could not be read and an error comes with it.
func (s *session) finishUsersRun(ctx context.Context, units []*result.Unit, exitCode int) (runner.CommandResult, error) {
	annotateErr := s.annotate(ctx, units, nil)

	ran := runner.CommandResult{
		Part:     result.Part{ExitCode: &exitCode, Split: s.splitDigest},
		Sharded:  s.splitDigest != "",
		Warnings: s.warnings(units),
	}
	for _, unit := range units {
		ran.Unrecorded = append(ran.Unrecorded, unit.Unrecorded...)
		unit.Unrecorded = nil

		// What is amiss outside all packages, where the runner has passed, is output that was not understood.
		outsidePackages := unit.Name == "" && len(unit.Results) == 0
		if outsidePackages && exitCode == 0 {
			ran.Unrecorded = append(ran.Unrecorded, unit.Errors...)
			continue
		}
		s.firstUnits = append(s.firstUnits, unit)
	}
	ran.SetUnits(s)
	return ran, annotateErr
}
