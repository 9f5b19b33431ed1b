package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/gotest/ginkgo"
	"sickbay/internal/job/runner/gotest/gosource"
	"sickbay/internal/report/gojson"
)

// A session is one user's command, and all the runs made for it.
type session struct {
	task task
	// goTool is the go command, as the user named it.
	goTool string
	args   arguments
	// patterns name the command's packages, as "./..." does.
	patterns []string
	// env is what "go env" says.
	env struct{ GOFLAGS, GOROOT, GOMODCACHE, GOMOD, GOWORK, GOVERSION, GOOS, GOARCH, GOEXE string }

	choice
	// splitDigest identifies the task's split, or is "" if it has none.
	splitDigest string
	// divided means that the split gave some packages to other shards.
	divided bool

	// listed holds the packages of the command, or of its shard. It is nil until sources has been called.
	listed []*source
	// imported holds the packages that tests' helpers come from, by import path.
	imported map[string]*gosource.Package
	// matcher is what exactMatcher returns, once matcherIsKnown.
	matcher        []byte
	matcherIsKnown bool

	// firstUnits are the packages of the user's own run.
	firstUnits []*result.Unit
	// crashed holds the packages whose process has died in one of the session's runs.
	crashed map[string]bool
	// suites holds each package's Ginkgo suite, once it has run.
	suites map[string]*ginkgo.SpecSuite
	// runWarnings are the warnings that the runs have given cause for.
	runWarnings []string
}

// newSession prepares a command's runs, and so decides which tests and packages they are about. It runs no tests.
func newSession(ctx context.Context, t task) (*session, error) {
	goTool, args, patterns := goTestOf(t.Spec)
	s := &session{
		task:     t,
		goTool:   goTool,
		args:     args,
		patterns: patterns,
		imported: map[string]*gosource.Package{},
		crashed:  map[string]bool{},
		suites:   map[string]*ginkgo.SpecSuite{},
	}
	if err := s.readGoEnv(ctx); err != nil {
		return nil, err
	}
	if err := s.findSuites(ctx); err != nil {
		return nil, err
	}
	if err := s.choose(ctx); err != nil {
		return nil, err
	}
	// A test that is run again has failed in this shard, so it is this shard's.
	isRerun := t.InScript && args.isRerunByGotestsum()
	if t.Split != nil && !isRerun {
		if err := s.divide(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// readGoEnv reads the go command's settings. The environment would not do, since "go env -w" can set them too.
func (s *session) readGoEnv(ctx context.Context) error {
	const args = "-json GOFLAGS GOROOT GOMODCACHE GOMOD GOWORK GOVERSION GOOS GOARCH GOEXE"
	env, err := s.askGo(ctx, "env", strings.Fields(args)...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(env, &s.env); err != nil {
		return fmt.Errorf("reading the output of go env: %w", err)
	}

	for field := range strings.FieldsSeq(s.env.GOFLAGS) {
		unquoted := strings.Trim(field, `"'`)
		s.args.defaults = append(s.args.defaults, parseArguments([]string{unquoted}).flags...)
	}
	return nil
}

// askGo returns the answer to a question for the go command. A series of trials asks each only once.
func (s *session) askGo(ctx context.Context, verb string, args ...string) ([]byte, error) {
	return remember(ctx, s, append([]string{verb}, args...), func(string) ([]byte, error) { return s.runGo(ctx, verb, args...) })
}

// runGo returns the output of a go command that runs no tests.
func (s *session) runGo(ctx context.Context, verb string, args ...string) ([]byte, error) {
	goCommand := slices.Concat([]string{s.goTool, verb}, s.args.typed("C"), args)
	words := s.task.Launch(goCommand...).Args

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.task.Env.Resolve(words[0]), words[1:]...)
	cmd.Dir = s.task.Repo.Dir
	cmd.Env = s.task.Env.ForChild().With("PWD=" + s.task.Repo.Dir)
	cmd.Stderr = &stderr

	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w %s", verb, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// stream runs "go test" and returns its units and exit code. It passes each event to show, if there is one, as it comes.
func (s *session) stream(ctx context.Context, args []string, show func([]byte, gojson.Line)) ([]*result.Unit, int, error) {
	return gather(show, func(events io.Writer) (int, error) {
		cmd := s.launch(append([]string{s.goTool, "test"}, args...))
		cmd.Stdout = events
		return process.Run(ctx, cmd)
	})
}

// gather returns the units of the events that a run writes, and its exit code.
func gather(show func([]byte, gojson.Line), run func(events io.Writer) (int, error)) ([]*result.Unit, int, error) {
	var events gojson.Gatherer
	reader, writer := io.Pipe()
	readErr := make(chan error)
	go func() {
		err := events.Consume(reader, show)
		_ = reader.Close() // Otherwise go test would wait for ever on a reader that has given up.
		readErr <- err
	}()

	exitCode, err := run(writer)
	_ = writer.Close()
	return unitsOf(&events, <-readErr), exitCode, err
}

// unitsOf returns a stream's units. If the stream could not be read to its end, one more unit has an error that says so.
func unitsOf(events *gojson.Gatherer, readErr error) []*result.Unit {
	units := events.Units()
	if readErr != nil {
		units = append(units, errorUnit("the output of go test could not be read: "+readErr.Error()))
	}
	return units
}

// errorUnit returns a unit for an error that belongs to no package.
func errorUnit(message string) *result.Unit {
	return &result.Unit{Errors: []result.Error{{Message: message}}}
}

// choosingFlags returns the flags that keep a run of some packages to the chosen tests, and that let it see Ginkgo's specs.
func (s *session) choosingFlags(packages, leftOut []string) ([]string, error) {
	overlay, err := s.overlayFlag(leftOut)
	if err != nil {
		return nil, fmt.Errorf("preparing the overlay for go test: %w", err)
	}
	return slices.Concat(s.skipFlag(leftOut), s.runFlag(packages), overlay), nil
}

// filesPackage is the import path of the package that a list of files makes.
const filesPackage = "command-line-arguments"

// packageArguments returns the arguments that ask for some of a command's packages. Those are their
// import paths, except that a list of files has none that go test would take, and so stays as it was typed.
func packageArguments(importPaths, typed []string) []string {
	if slices.Contains(importPaths, filesPackage) {
		return typed
	}
	return importPaths
}
