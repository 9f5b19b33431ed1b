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
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/process"
)

// A Runner runs one kind of test command.
type Runner interface {
	// Execute runs the command. Failed tests are no error.
	Execute(ctx context.Context, spec Spec) (Execution, error)
}

// A Spec is a test command as the user gave it, and what to do with each of its tests.
type Spec struct {
	Command []string
	// Launcher is how many of the command's words come before the runner's own, as in "env CI=1 go test".
	Launcher int
	Repo     checkout.Repo
	Env      process.Env
	// Scratch is an empty folder that lasts as long as the job.
	Scratch string

	// Rules pick the tests to mute or skip, and Others says what becomes of the rest.
	Rules  []*rule.Rule
	Others Treatment
	// Only, if set, takes the place of both: these tests run, held, and no others.
	// Rules still leave out their subtests.
	Only []*result.Result
	// List asks for the whole suite's tests, unsharded, with none of them run.
	// Each is Withheld if Rules and Others would have left it out.
	List bool
	// Trial, if set, makes the run an experiment.
	Trial *Trial
	// Split, if set, keeps the user's own run to one shard's files, packages or classes.
	Split *shard.Split
	// BehindCache means that a task cache may replay a runner's earlier pass in place of starting it.
	BehindCache bool
	// Untended leaves alone what the command leaves running.
	Untended bool

	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// Aside reports whether the run is sickbay's own. It must then leave the user's
// reports, traces and coverage files alone, and check no coverage threshold.
func (s Spec) Aside() bool { return s.Only != nil || s.List || s.Trial != nil }

// Changes reports whether the run may mute, hold or leave out a test, so that its success is not the bare command's.
func (s Spec) Changes() bool {
	return len(s.Rules) > 0 || s.Others != Run || s.Split != nil || s.Aside()
}

// LeavesOut reports whether the run may keep a test from running.
func (s Spec) LeavesOut() bool {
	skips := slices.ContainsFunc(s.Rules, func(q *rule.Rule) bool { return q.Action == rule.Skip })
	return skips || s.Others == Omit || s.Split != nil || s.Aside()
}

// A Trial runs Only, in that order, or else the whole suite, unsharded. Every test is held and runs
// once, uncached, in a fresh process. No failure stops the run, and nothing is written to the project.
//
// A runner that cannot be given an order relies on Only being in the one that Seed gives the whole suite.
type Trial struct {
	// Subject is the test in question, if there is one. A runner may leave out all that cannot share a process with it.
	Subject *result.Result
	// Seed shuffles the tests. Without one they are in their usual order, whatever the command says.
	Seed string
	// Workers is how many to use, or 0 for the command's own number.
	Workers int
	// Twice runs the tests twice in one process. It is only for a runner that has said that it Repeats.
	Twice bool
	// AsTyped leaves the order and the workers to the command.
	AsTyped bool
	// Keep is a folder for what a failure leaves, such as a trace.
	Keep string
}

// A Reproducer can say how a person would make a trial.
type Reproducer interface {
	// Reproduce returns the shortest command of the runner's own that runs a trial's Only, in order, or nil if it knows none.
	Reproduce(spec Spec) []string
}

// ShardsItself is what to say where a Split is not followed, since that would divide the suite twice.
const ShardsItself = "--shard only labels this part, since the command shards itself"

// Watch is the action of a Spec's rule whose test keeps the runner's own retries. If the last fails, that failure is held.
const Watch rule.Action = "watch"

// A Treatment is what becomes of a test that no rule picks.
type Treatment string

const (
	// Run leaves it as it is.
	Run Treatment = ""
	// Hold mutes it where the runner can, so that the exit code speaks for all
	// but the tests, and a failure can be retried without hiding anything.
	Hold Treatment = "hold"
	// Omit leaves it out, with no result.
	Omit Treatment = "omit"
)

// An Execution is what a command did.
type Execution struct {
	result.Part
	// Warnings are for the user, and change no verdict.
	Warnings []string
	// DataOnStdout means that the command's standard output is for a program to read.
	DataOnStdout bool
	// Sharded means that it ran a share of the suite, for a Split or by the runner's own flags.
	Sharded bool
	// Unlisted holds the rules whose tests a listing could not show, and why not.
	Unlisted map[*rule.Rule]string

	// Unwritten says which reports the job has yet to write, and Unreadable which of this run's could not be read.
	Unwritten, Unreadable error
	// Standing are the results in reports that an earlier run of the job wrote, and this one left alone.
	Standing []*result.Result

	// Units take the place of the part's results where Rerunner is set.
	Units    []*result.Unit
	Rerunner Rerunner
	// Repeats, of a trial, means that the command as typed runs each test more than once in a process.
	Repeats bool
}

// A Rerunner runs some of a command's units again: uncached, quietly, and leaving the user's output files alone.
type Rerunner interface {
	// Planned returns all the units that the command asks for.
	Planned(ctx context.Context) ([]string, error)
	Rerun(ctx context.Context, step confirm.Step) (units []*result.Unit, exitCode int, err error)
}

// Process returns a command that runs in the user's directory and environment, on the user's streams.
func (s Spec) Process(args ...string) process.Command {
	return process.Command{Args: args, Dir: s.Repo.Dir, Env: s.Env, Stdin: s.Stdin, Stdout: s.Stdout, Stderr: s.Stderr, Untended: s.Untended}
}

// Launch returns a command for the runner's program, behind whatever launches the user's.
func (s Spec) Launch(args ...string) process.Command {
	return s.Process(slices.Concat(s.Command[:s.Launcher], args)...)
}

// Program returns the name that an argument runs, without its folder or Windows' ending.
func Program(arg string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(arg), ".exe"), ".cmd")
}

// A FileStamp is a file as it was before a run. The zero value is a file that was not there.
type FileStamp struct{ info os.FileInfo }

// StampOf looks at a file.
func StampOf(path string) FileStamp {
	info, _ := os.Stat(path)
	return FileStamp{info}
}

// Written reports whether the file has been made or changed since. It compares
// the file with itself, as a file system's clock may not be this machine's.
func (s FileStamp) Written(path string) bool {
	now, err := os.Stat(path)
	return err == nil && (s.info == nil || !os.SameFile(s.info, now) || !s.info.ModTime().Equal(now.ModTime()) || s.info.Size() != now.Size())
}
