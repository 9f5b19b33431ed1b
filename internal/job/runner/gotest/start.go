package gotest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/gotest/ginkgo"
	"sickbay/internal/report/gojson"
)

// This file starts a test binary as go test would, and reads its output into the same events.

const (
	// defaultTimeout is that of go test.
	defaultTimeout = 10 * time.Minute
	// killDelay is how long after its own timeout a binary is ended from outside.
	killDelay = time.Minute
)

// timeoutOf returns the -timeout for some rounds, each of which has what the command allows. It is 0 for no limit.
func (s *session) timeoutOf(rounds int) time.Duration {
	timeout, err := time.ParseDuration(s.args.value("timeout"))
	if err != nil {
		timeout = defaultTimeout
	}
	if timeout <= 0 || timeout > (math.MaxInt64-killDelay)/time.Duration(rounds) {
		return 0
	}
	return timeout * time.Duration(rounds)
}

// passedOnFlags are the command's flags that a trial gives its binary unchanged.
var passedOnFlags = strings.Fields("artifacts cpu fullpath parallel run short skip")

// binaryArguments returns the arguments of a test binary, given flags of go test that override the command's own.
func (s *session) binaryArguments(run quietRun, overrides []string) []string {
	words := []string{"-test.paniconexit0", "-test.v=test2json", "-test.outputdir=" + s.task.Scratch}
	for _, name := range passedOnFlags {
		value, isGiven := s.args.lookUp(name)
		if slices.Contains(boolFlags, name) {
			value = cmp.Or(value, "true")
		}
		if isGiven {
			words = append(words, "-test."+name+"="+value)
		}
	}
	for _, override := range overrides {
		words = append(words, "-test."+strings.TrimPrefix(override, "-"))
	}

	own := ginkgo.WithoutReports(s.args.binaryArgs)
	if separator := slices.IndexFunc(own, func(word string) bool { return word == "-args" || word == "--args" }); separator >= 0 {
		own = slices.Delete(own, separator, separator+1)
	}
	return slices.Concat(words, s.ginkgoFlags(run), own)
}

// enterPackage is for behind a launcher, which has to start in the user's own folder, and may set PATH itself.
// Its arguments are the package's folder, Go's bin folder, assignments of variables, and the command.
const enterPackage = `cd "$1" && PATH=$2:$PATH && shift 2 && exec env "$@"`

// binaryCommand returns the command that starts a binary in its package's folder, with some more variables.
func (s *session) binaryCommand(b testBinary, args, variables []string) process.Command {
	words := slices.Concat(execWords(s.args.value("exec")), []string{b.path}, args)
	folder := b.Own[0].Dir
	goBin := filepath.Join(s.env.GOROOT, "bin")

	if s.task.Launcher > 0 {
		return s.launch(slices.Concat([]string{"/bin/sh", "-c", enterPackage, "sh", folder, goBin}, variables, words))
	}
	cmd := s.launch(words)
	cmd.Dir = folder
	cmd.Env = cmd.Env.With(variables...).With("PATH=" + goBin + string(filepath.ListSeparator) + cmd.Env.Get("PATH"))
	return cmd
}

// execWords splits the value of -exec as the go command does: at spaces, with quotes around whole words, and no escapes.
func execWords(value string) []string {
	var words []string
	for _, match := range regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`).FindAllStringSubmatch(value, -1) {
		words = append(words, cmp.Or(match[1], match[2], match[3]))
	}
	return words
}

// streamBinary runs the command of a package's binary, and returns its units, and the exit code that go test would give.
func (s *session) streamBinary(
	ctx context.Context, cmd process.Command, importPath string, show func([]byte, gojson.Line),
) ([]*result.Unit, int, error) {
	converter, err := s.converter(ctx, importPath)
	if err != nil {
		return nil, 0, err
	}
	text, err := converter.StdinPipe()
	if err != nil {
		return nil, 0, err
	}
	cmd.Stdin = nil
	cmd.Stdout = text
	cmd.MergesOutput = true

	return gather(show, func(events io.Writer) (int, error) {
		converter.Stdout = events
		if err := converter.Start(); err != nil {
			return 0, fmt.Errorf("starting test2json: %w", err)
		}
		exitCode, runErr := process.Run(ctx, cmd)
		_, _ = io.WriteString(text, summaryOf(importPath, exitCode)) // If the converter has gone, the events show that.
		_ = text.Close()
		_ = converter.Wait()
		return min(exitCode, result.UsualFailureCode), runErr
	})
}

// converter returns the command of Go's test2json, which turns a binary's output into events.
func (s *session) converter(ctx context.Context, importPath string) (*exec.Cmd, error) {
	printed, err := s.askGo(ctx, "tool", "-n", "test2json")
	if err != nil {
		return nil, err
	}
	program := string(bytes.TrimSpace(printed))
	if program == "" {
		return nil, errors.New("go tool did not say where test2json is")
	}

	// It ends with its input, so that it still reports what ran before an interruption.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, "-p", importPath)
	cmd.Env = s.task.Env.ForChild()
	return cmd, nil
}

// summaryOf returns the lines with which the go command ends the output of a binary.
func summaryOf(importPath string, exitCode int) string {
	const mark = "\x16" // It tells test2json that a line is no test's own.
	const signalExitBase = 128
	failed := mark + "FAIL\t" + importPath + "\t0.000s\n"
	switch {
	case exitCode == 0:
		return mark + "PASS\n"
	case exitCode > signalExitBase && exitCode < 2*signalExitBase-1:
		return fmt.Sprintf("signal: %v\n", syscall.Signal(exitCode-signalExitBase)) + failed
	default:
		return failed
	}
}
