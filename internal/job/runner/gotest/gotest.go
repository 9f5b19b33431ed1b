// Package gotest runs "go test" and gotestsum. Neither has hooks, so tests run
// as the user asked, and a quarantined failure is confirmed afterwards.
package gotest

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/gojson"
)

// Runner runs "go test".
type Runner struct{}

// Accepts reports whether a command is "go test".
func (Runner) Accepts(command []string) bool {
	_, ok := testArguments(command)
	return ok
}

// testArguments returns what follows "go test", with a -C from before "test" put first.
func testArguments(command []string) ([]string, bool) {
	test := slices.Index(command, "test")
	if len(command) > 3 && strings.TrimLeft(command[1], "-") == "C" && command[3] == "test" {
		test = 3
	}
	program := runner.Program(command[0])
	isGo := program == "go" || program == "gotip" || strings.HasPrefix(program, "go1.")
	if !isGo || test < 1 || test > 1 && !strings.HasPrefix(strings.TrimLeft(command[1], "-"), "C") {
		return nil, false
	}
	return slices.Concat(command[1:test], command[test+1:]), true
}

// open starts a session for a "go test" command.
func (Runner) open(ctx context.Context, t task) (*session, error) {
	args, _ := testArguments(t.Command[t.Launcher:])
	a := parseArguments(args)
	return newSession(ctx, t, t.Command[t.Launcher], a, a.packages)
}

// run runs the command with -json, and prints what it would have printed without.
func (r Runner) run(ctx context.Context, spec task) (runner.CommandResult, error) {
	s, err := r.open(ctx, spec)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	a := s.args
	if !s.hasTests() {
		return s.emptyRun(), nil
	}
	if s.runsNoTests() {
		code, err := process.Run(ctx, spec.Process(spec.Command...))
		if err != nil {
			return runner.CommandResult{}, runner.NotStarted(err)
		}
		return runner.CommandResult{Part: result.Part{ExitCode: &code}, DataOnStdout: s.args.on("json")}, nil
	}
	streams := len(a.packages) == 0 || s.args.has("bench") || s.args.has("fuzz")
	text := &console{
		stdout: spec.Stdout, stderr: spec.Stderr, packages: map[string]*packageText{},
		verbose: s.args.on("v"), terse: !s.args.on("v") && !streams,
	}
	observe := func(_ []byte, e gojson.Line) { text.print(e) }
	if s.args.on("json") {
		observe = func(line []byte, _ gojson.Line) { _, _ = io.WriteString(spec.Stdout, string(line)+"\n") }
	}

	packages := a.packages
	if targets := s.targets(); targets != nil {
		packages = targets
	}
	choosing, err := s.choosingFlags(s.chosenPackages(), s.skipped(nil))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	units, code, err := s.stream(ctx, s.args.with(packages, append(choosing, "-json")...), observe)
	text.close(len(a.packages) > 0)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	execution, err := s.execution(ctx, units, code)
	execution.DataOnStdout = s.args.on("json")
	return execution, err
}

// hasTests reports whether choosing and splitting have left anything to run.
func (s *session) hasTests() bool {
	return (!s.narrowed || len(s.only)+len(s.broken) > 0) && (!s.divided || len(s.listed) > 0)
}

// runsNoTests reports whether the command only compiles tests, lists them or prints what it would do.
func (s *session) runsNoTests() bool {
	list, _ := s.args.value("list")
	return s.args.on("c") || s.args.on("n") || list != ""
}

// emptyRun returns the result of a run that has no tests, and so is not made.
func (s *session) emptyRun() runner.CommandResult {
	return runner.CommandResult{Part: result.Part{Split: s.split}, Sharded: s.split != "", Warnings: s.warnings(nil)}
}

// runChosen runs the chosen tests out of sight.
func (s *session) runChosen(ctx context.Context) (result.Part, error) {
	var all []*result.Unit
	exitCode := 0
	for _, name := range s.chosenPackages() { // one by one, so that no test's namesake runs
		units, code, err := s.Rerun(ctx, confirm.Step{Units: []string{name}})
		all = append(all, units...)
		exitCode = cmp.Or(exitCode, code)
		if err != nil {
			return runner.PartOfUnits(all, exitCode), err
		}
	}
	return runner.PartOfUnits(all, exitCode), nil
}

// execution completes a first run.
func (s *session) execution(ctx context.Context, units []*result.Unit, code int) (runner.CommandResult, error) {
	err := s.annotate(ctx, units, request{}, false)
	e := runner.CommandResult{
		Part: result.Part{ExitCode: &code, Split: s.split}, Sharded: s.split != "", Warnings: s.warnings(units),
	}
	for _, u := range units {
		e.Unrecorded = append(e.Unrecorded, u.Unrecorded...)
		u.Unrecorded = nil
		// What is amiss outside all packages, where the runner has passed, is output that was not understood.
		if u.Name == "" && len(u.Results) == 0 && code == 0 {
			e.Unrecorded = append(e.Unrecorded, u.Errors...)
		} else {
			s.firstUnits = append(s.firstUnits, u)
		}
	}
	e.SetUnits(s)
	return e, err
}
