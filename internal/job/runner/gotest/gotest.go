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

// Execute runs the command with -json, and prints what it would have printed without.
func (Runner) Execute(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	args, _ := testArguments(spec.Command[spec.Launcher:])
	a := parseArguments(args)
	s, err := newSession(ctx, spec, spec.Command[spec.Launcher], a, a.packages)
	if err != nil {
		return runner.Execution{}, err
	}
	if !s.runsAsTyped() {
		return s.aside(ctx)
	}
	if s.runsNoTests() {
		code, err := process.Run(ctx, spec.Process(spec.Command...))
		return runner.Execution{Part: result.Part{ExitCode: &code}, DataOnStdout: s.args.on("json")}, err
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
		return runner.Execution{}, err
	}
	units, code, err := s.stream(ctx, s.args.with(packages, append(choosing, "-json")...), observe)
	text.close(len(a.packages) > 0)
	if err != nil {
		return runner.Execution{}, err
	}
	execution, err := s.execution(ctx, units, code)
	execution.DataOnStdout = s.args.on("json")
	return execution, err
}

// runsAsTyped reports whether there is a run for the user to see.
func (s *session) runsAsTyped() bool {
	return !s.spec.Aside() && (!s.narrowed || len(s.only)+len(s.broken) > 0) && (!s.divided || len(s.listed) > 0)
}

// runsNoTests reports whether the command only compiles tests, lists them or prints what it would do.
func (s *session) runsNoTests() bool {
	list, _ := s.args.value("list")
	return s.args.on("c") || s.args.on("n") || list != ""
}

// aside lists tests, or runs the chosen ones out of sight, if there are any.
func (s *session) aside(ctx context.Context) (runner.Execution, error) {
	switch {
	case s.spec.List:
		return s.list(ctx)
	case s.spec.Trial != nil:
		return s.trial(ctx)
	case len(s.only) == 0:
		return runner.Execution{Part: result.Part{Split: s.split}, Sharded: s.split != "", Warnings: s.warnings(nil)}, nil
	}
	e := runner.Execution{Part: result.Part{ExitCode: new(0)}}
	for _, name := range s.chosenPackages() { // one by one, so that no test's namesake runs
		units, code, err := s.Rerun(ctx, confirm.Step{Units: []string{name}})
		e.Units, *e.ExitCode = append(e.Units, units...), cmp.Or(*e.ExitCode, code)
		if err != nil {
			return e, err
		}
	}
	return e, nil
}

// execution completes a first run.
func (s *session) execution(ctx context.Context, units []*result.Unit, code int) (runner.Execution, error) {
	err := s.annotate(ctx, units, request{}, false)
	e := runner.Execution{
		Part: result.Part{ExitCode: &code, Split: s.split}, Sharded: s.split != "", Warnings: s.warnings(units),
		Rerunner: s,
	}
	for _, u := range units {
		e.Unrecorded = append(e.Unrecorded, u.Unrecorded...)
		u.Unrecorded = nil
		// What is amiss outside all packages, where the runner has passed, is output that was not understood.
		if u.Name == "" && len(u.Results) == 0 && code == 0 {
			e.Unrecorded = append(e.Unrecorded, u.Errors...)
		} else {
			e.Units = append(e.Units, u)
		}
	}
	return e, err
}
