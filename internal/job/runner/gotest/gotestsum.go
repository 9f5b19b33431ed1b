package gotest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/gojson"
)

// Gotestsum runs gotestsum, with its output untouched, and confirms with plain "go test".
type Gotestsum struct{}

// Accepts reports whether a command is gotestsum running "go test".
func (Gotestsum) Accepts(command []string) bool {
	c, ok := parseGotestsum(command)
	isTool := len(c.flags) == 0 && len(c.args) > 0 && c.args[0] == "tool" // as in "gotestsum tool slowest"
	return ok && !isTool && !c.has("raw-command") && !c.has("watch")
}

type gotestsumCommand struct {
	program []string // "gotestsum", or "go tool gotestsum" and the like
	flags   []flag
	args    []string // of go test
}

// gotestsumValued are gotestsum's flags that may have their value in the next argument.
var gotestsumValued = strings.Fields(`f format format-icons jsonfile jsonfile-timing-events junitfile junitfile-project-name
	junitfile-testcase-classname junitfile-testsuite-name max-fails packages post-run-command rerun-fails-max-failures
	rerun-fails-report hide-summary no-summary`)

func parseGotestsum(command []string) (c gotestsumCommand, ok bool) {
	n := 1
	if len(command) > 2 && runner.Program(command[0]) == "go" && (command[1] == "tool" || command[1] == "run") {
		n = 3
	}
	if name, _, _ := strings.Cut(runner.Program(command[n-1]), "@"); name != "gotestsum" {
		return c, false
	}
	c.program, c.args = command[:n], command[n:]
	for len(c.args) > 0 && strings.HasPrefix(c.args[0], "-") {
		if c.args[0] == "--" {
			c.args = c.args[1:]
			break
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(c.args[0], "-"), "=")
		size := 1
		if !hasValue && len(c.args) > 1 && slices.Contains(gotestsumValued, name) {
			value, size = c.args[1], 2
		}
		c.flags, c.args = append(c.flags, flag{name, value, c.args[:size]}), c.args[size:]
	}
	return c, true
}

func (c gotestsumCommand) has(name string) bool { return arguments{flags: c.flags}.has(name) }

// packages returns the patterns that gotestsum adds to the arguments of go test.
func (c gotestsumCommand) packages(spec runner.Spec) (patterns []string) {
	for _, f := range c.flags {
		if f.name == "packages" {
			patterns = append(patterns, strings.Fields(f.value)...)
		}
	}
	switch dir := spec.Env.Get("TEST_DIRECTORY"); {
	case patterns == nil && dir != "":
		return []string{dir}
	case patterns == nil && len(c.args) == 0:
		return []string{"./..."}
	}
	return patterns
}

// open starts a session for a gotestsum command.
func (Gotestsum) open(ctx context.Context, t task) (*session, error) {
	c, _ := parseGotestsum(t.Command[t.Launcher:])
	a := parseArguments(c.args)
	return newSession(ctx, t, "go", a, slices.Concat(a.packages, c.packages(t.Spec)))
}

// run runs the command, and reads the events from gotestsum's --jsonfile.
func (g Gotestsum) run(ctx context.Context, spec task) (runner.CommandResult, error) {
	c, _ := parseGotestsum(spec.Command[spec.Launcher:])
	own, a, added := arguments{flags: c.flags}, parseArguments(c.args), c.packages(spec.Spec)
	s, err := g.open(ctx, spec)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	if !s.hasTests() {
		return s.emptyRun(), nil
	}
	targets := s.targets()
	if targets != nil {
		own.flags = slices.DeleteFunc(slices.Clone(own.flags), func(f flag) bool { return f.name == "packages" })
		a.packages, added = nil, targets
	}
	command := slices.Concat(c.program, own.typed())
	users, _ := own.value("jsonfile")
	events := spec.Repo.Abs(cmp.Or(users, spec.Env.Get("GOTESTSUM_JSONFILE"), filepath.Join(spec.Scratch, "events.jsonl")))
	command = append(command, "--jsonfile="+events)
	choosing, err := s.choosingFlags(s.chosenPackages(), s.skipped(nil))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	if len(choosing) > 0 || targets != nil {
		if len(added) > 0 && !own.has("packages") { // it has a default only while go test has no arguments
			command = append(command, "--packages="+strings.Join(added, " "))
		}
		c.args = s.args.with(a.packages, choosing...)
	}

	before := runner.StampOf(events)
	code, err := process.Run(ctx, s.launch(slices.Concat(command, []string{"--"}, c.args)))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	execution, err := s.execution(ctx, readEvents(events, before), code)
	if slices.Contains(c.program, "run") && c.has("post-run-command") && code != 0 {
		execution.Errors = append(execution.Errors, result.Error{
			Message: `"go run" hides gotestsum's exit code, so --post-run-command may have failed too; use "go tool gotestsum"`,
		})
	}
	return execution, err
}

func readEvents(path string, before runner.FileStamp) []*result.Unit {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
	}
	if err != nil || !before.Written(path) {
		return []*result.Unit{{Errors: []result.Error{{Message: "gotestsum wrote no events, so it ran no tests"}}}}
	}
	var events gojson.Gatherer
	return withDamage(&events, events.Consume(f, nil))
}
