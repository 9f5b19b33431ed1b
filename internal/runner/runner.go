// Package runner says what sickbay needs of a test runner. There is a package below it for each.
//
// Runners are of two kinds. One with hooks mutes quarantined tests itself, and
// its Execution is complete. One without runs the tests as they are, and its
// Execution carries what is needed to confirm a quarantined failure.
package runner

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/confirm"
	"sickbay/internal/process"
	"sickbay/internal/repo"
	"sickbay/internal/result"
	"sickbay/internal/rule"
)

// A Runner runs one kind of test command.
type Runner interface {
	// Accepts reports whether a command is of its kind.
	Accepts(command []string) bool
	// Execute runs the command. Failed tests are no error.
	Execute(ctx context.Context, spec Spec) (Execution, error)
}

// A Spec is a test command as the user gave it, and the rules to run it under.
type Spec struct {
	Command []string
	Repo    repo.Repo
	Env     process.Env
	Rules   []*rule.Rule
	// Scratch is an empty folder that lasts as long as the job.
	Scratch string

	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// An Execution is what a command did.
type Execution struct {
	result.Part
	// Warnings are for the user, and change no verdict.
	Warnings []string
	// DataOnStdout means that the command's standard output is for a program to read.
	DataOnStdout bool

	// Units take the place of the part's results where Rerunner is set.
	Units    []*result.Unit
	Rerunner Rerunner
}

// A Rerunner runs some of a command's units again: uncached, quietly, and leaving the user's output files alone.
type Rerunner interface {
	// Planned returns all the units that the command asks for.
	Planned(ctx context.Context) ([]string, error)
	Rerun(ctx context.Context, step confirm.Step) (units []*result.Unit, exitCode int, err error)
}

// Process returns a command that runs in the user's directory and environment, on the user's streams.
func (s Spec) Process(args ...string) process.Command {
	return process.Command{Args: args, Dir: s.Repo.Dir, Env: s.Env, Stdin: s.Stdin, Stdout: s.Stdout, Stderr: s.Stderr}
}

// Program returns the name that an argument runs, without folder or ".exe".
func Program(arg string) string {
	return strings.TrimSuffix(filepath.Base(arg), ".exe")
}

// A Stamp is a file as it was before a run. The zero value is a file that was not there.
type Stamp struct{ info os.FileInfo }

// StampOf looks at a file.
func StampOf(path string) Stamp {
	info, _ := os.Stat(path)
	return Stamp{info}
}

// Written reports whether the file has been made or changed since. It compares
// the file with itself, as a file system's clock may not be this machine's.
func (s Stamp) Written(path string) bool {
	now, err := os.Stat(path)
	return err == nil && (s.info == nil || !os.SameFile(s.info, now) || !s.info.ModTime().Equal(now.ModTime()) || s.info.Size() != now.Size())
}
