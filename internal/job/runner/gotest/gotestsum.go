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
type Gotestsum struct{ requests }

// Accepts reports whether a command is gotestsum running "go test".
func (Gotestsum) Accepts(words []string) bool {
	command, isGotestsum := parseGotestsum(words)
	if !isGotestsum || command.runsTool() {
		return false
	}
	return !command.own.has("raw-command") && !command.own.has("watch")
}

// A gotestsumCommand is a command line of gotestsum's, in its three parts.
type gotestsumCommand struct {
	// program is "gotestsum", or "go tool gotestsum" and the like.
	program []string
	// own holds gotestsum's own flags.
	own        arguments
	goTestArgs []string
}

// gotestsumValueFlags are gotestsum's flags that may have their value in the next argument.
var gotestsumValueFlags = strings.Fields(`f format format-icons jsonfile jsonfile-timing-events junitfile junitfile-project-name
	junitfile-testcase-classname junitfile-testsuite-name max-fails packages post-run-command rerun-fails-max-failures
	rerun-fails-report hide-summary no-summary`)

// parseGotestsum takes a command line apart. It reports false if the program is not gotestsum.
func parseGotestsum(words []string) (gotestsumCommand, bool) {
	program := programWords(words)
	name, _, _ := strings.Cut(runner.Program(program[len(program)-1]), "@") // "go run" takes a version.
	if name != "gotestsum" {
		return gotestsumCommand{}, false
	}

	command := gotestsumCommand{program: program}
	rest := words[len(program):]
	for len(rest) > 0 && strings.HasPrefix(rest[0], "-") {
		if rest[0] == "--" {
			rest = rest[1:]
			break
		}
		first := firstGotestsumFlag(rest)
		command.own.flags = append(command.own.flags, first)
		rest = rest[len(first.typed):]
	}
	command.goTestArgs = rest
	return command, true
}

// programWords returns the words that name a command's program: three for "go tool X" and "go run X", and otherwise one.
func programWords(words []string) []string {
	if len(words) < 3 || runner.Program(words[0]) != "go" {
		return words[:1]
	}
	if verb := words[1]; verb == "tool" || verb == "run" {
		return words[:3]
	}
	return words[:1]
}

// firstGotestsumFlag returns the flag with which some arguments begin.
func firstGotestsumFlag(args []string) flag {
	name, value, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
	if !hasValue && len(args) > 1 && slices.Contains(gotestsumValueFlags, name) {
		return flag{name: name, value: args[1], typed: args[:2]}
	}
	return flag{name: name, value: value, typed: args[:1]}
}

// runsTool reports whether the command runs one of gotestsum's tools and no tests, as "gotestsum tool slowest" does.
func (c gotestsumCommand) runsTool() bool {
	return len(c.own.flags) == 0 && len(c.goTestArgs) > 0 && c.goTestArgs[0] == "tool"
}

// addedPackages returns the patterns that gotestsum adds to the arguments of go test.
func (c gotestsumCommand) addedPackages(env process.Env) []string {
	var patterns []string
	for _, f := range c.own.flags {
		if f.name == "packages" {
			patterns = append(patterns, strings.Fields(f.value)...)
		}
	}
	if patterns != nil {
		return patterns
	}

	if dir := env.Get("TEST_DIRECTORY"); dir != "" {
		return []string{dir}
	}
	if len(c.goTestArgs) == 0 {
		return []string{"./..."}
	}
	return nil
}

// eventsFile returns where gotestsum is to write go test's events: the user's own file, or else one in the scratch folder.
func (c gotestsumCommand) eventsFile(spec runner.Spec) string {
	usersFile := cmp.Or(c.own.value("jsonfile"), spec.Env.Get("GOTESTSUM_JSONFILE"))
	return spec.Repo.Abs(cmp.Or(usersFile, filepath.Join(spec.Scratch, "events.jsonl")))
}

// runGotestsum runs the command, and reads the events from gotestsum's --jsonfile.
func (s *session) runGotestsum(ctx context.Context, command gotestsumCommand) (runner.CommandResult, error) {
	eventsFile := command.eventsFile(s.task.Spec)
	words, err := s.gotestsumWords(command, eventsFile)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}

	before := runner.StampOf(eventsFile)
	exitCode, err := process.Run(ctx, s.launch(words))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}

	ran, err := s.finishUsersRun(ctx, readEvents(eventsFile, before), exitCode)
	startedByGoRun := slices.Contains(command.program, "run")
	if exitCode != 0 && startedByGoRun && command.own.has("post-run-command") {
		ran.Errors = append(ran.Errors, result.Error{
			Message: `"go run" hides gotestsum's exit code, so --post-run-command may have failed too; use "go tool gotestsum"`,
		})
	}
	return ran, err
}

// gotestsumWords returns the user's command, made to write its events to a file and to keep to the session's tests.
func (s *session) gotestsumWords(command gotestsumCommand, eventsFile string) ([]string, error) {
	choosing, err := s.choosingFlags(s.chosenPackages(), s.skippedNames(nil))
	if err != nil {
		return nil, err
	}

	own := command.own
	typedPackages := s.args.packages
	addedPackages := command.addedPackages(s.task.Env)
	targets := s.targets()
	if targets != nil {
		own = own.without("packages")
		typedPackages = nil
		addedPackages = targets
	}
	words := slices.Concat(command.program, own.typed(), []string{"--jsonfile=" + eventsFile})

	goTestArgs := command.goTestArgs
	if len(choosing) > 0 || targets != nil {
		goTestArgs = s.args.with(typedPackages, choosing...)
		// gotestsum has a default for its packages only while go test has no arguments.
		if len(addedPackages) > 0 && !own.has("packages") {
			words = append(words, "--packages="+strings.Join(addedPackages, " "))
		}
	}
	return slices.Concat(words, []string{"--"}, goTestArgs), nil
}

// readEvents returns the units in gotestsum's file of events, given the file's stamp from before the run.
// A file that is missing, or is left from an earlier run, gives a unit with an error.
func readEvents(path string, before runner.FileStamp) []*result.Unit {
	noEvents := []*result.Unit{errorUnit("gotestsum wrote no events, so it ran no tests")}
	file, err := os.Open(path)
	if err != nil {
		return noEvents
	}
	defer file.Close()
	if !before.Written(path) {
		return noEvents
	}

	var events gojson.Gatherer
	readErr := events.Consume(file, nil)
	return unitsOf(&events, readErr)
}
