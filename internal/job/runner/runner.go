// Package runner says what sickbay needs of a test runner. There is a package below it for each.
//
// A Runner needs only to run the user's command. That is enough for quarantine. Every other feature has an
// optional interface, which the job finds by a type assertion:
//
//	Lister        manifest check, and telling an empty shard from an empty suite
//	Chooser       --retries and --lane
//	Splitter      --shard
//	Experimenter  triage, verify, burn-in, reruns on evidence, and the rerun that settles a doubtful skip
//	Reproducer    the command that triage offers for repeating a failure
//	FailureCoder  exit codes other than 1 that mean "tests failed"
package runner

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/followup/skips"
)

// A Runner runs one kind of test command.
type Runner interface {
	// Run runs the user's command. Failed tests are no error. An error that
	// comes before the command has started is to be marked with NotStarted.
	Run(ctx context.Context, request RunRequest) (CommandResult, error)
}

// A RunRequest is the user's own run, and what to do with each of its tests.
type RunRequest struct {
	Spec `json:"-"`
	// Rules pick the tests to mute or skip. A runner that can do neither may ignore them,
	// since the gate matches them again, and the job then looks for proof in another run.
	Rules []*rule.Rule
	// Others says what becomes of the remaining tests. Only a Chooser is asked for anything but Leave.
	Others Treatment
	// Terms are for a runner that a script starts, and that must settle its failures before it returns.
	Terms FollowUpTerms
}

// FollowUpTerms are what a job follows up on failures by. The zero value excuses and retries nothing.
type FollowUpTerms struct {
	Snapshot       rule.Snapshot
	Lane           result.Lane
	IncludeSkipped bool
	Retries        int
	RerunBudget    time.Duration
}

// Changes reports whether the run may mute, hold or leave out a test, so that its success is not the bare command's.
func (r RunRequest) Changes() bool {
	return len(r.Rules) > 0 || r.Others != Leave
}

// LeavesOut reports whether the run may keep a test from running.
func (r RunRequest) LeavesOut() bool {
	return r.Others == Omit || slices.ContainsFunc(r.Rules, func(q *rule.Rule) bool { return q.Action == rule.Skip })
}

// Watch is the action of a rule whose test keeps the runner's own retries. If the last fails, that failure is held.
const Watch rule.Action = "watch"

// A Treatment is what becomes of a test that no rule picks.
type Treatment string

const (
	// Leave runs the test as it is.
	Leave Treatment = ""
	// Hold mutes the test where the runner can, so that the exit code speaks for all
	// but the tests, and a failure can be retried without hiding anything.
	Hold Treatment = "hold"
	// Omit leaves the test out, with no result.
	Omit Treatment = "omit"
)

// A CommandResult is what the user's command did.
//
// An excused failure gets its proof in one of three ways. A runner that kept the failure out of its own verdict
// sets Proof to result.Muted. One that can run some of its units again calls SetUnits. For a runner that does
// neither and cannot choose tests, the job runs the whole command again.
type CommandResult struct {
	// Part holds every result and error of the run, whichever way is taken. A runner that mutes lists
	// the Executions that it can tell apart. If none is listed, the job takes the command for the only one.
	result.Part
	// Warnings are for the user, and change no verdict.
	Warnings []string
	// DataOnStdout means that the command's standard output is for a program to read.
	DataOnStdout bool
	// Sharded means that the command ran a share of the suite, for a Splitter or by the runner's own flags.
	Sharded bool
	// Files is what a runner that reads the user's report files has to say about them.
	Files FileStatus
	// Rerunner is set by SetUnits.
	Rerunner Rerunner

	// The rest is only for a command whose runners report as they start.

	// Untouched means that none did, so that the command ran as it would have without sickbay.
	Untouched bool
	// UnrecordedBesideChanges means that something went unrecorded in an execution whose tests sickbay changed.
	UnrecordedBesideChanges bool
	// Settled holds the results of the executions that have made their own retries and confirming runs.
	Settled map[*result.Result]bool
	// Doubts are the skips of those executions that only the history could still clear.
	Doubts []skips.Doubt
}

// SetUnits adds the results and errors of a rerunner's first units, whose failures that rerunner can confirm.
func (c *CommandResult) SetUnits(rerunner Rerunner) {
	c.Part = confirm.Unconfirmed(c.Part, rerunner.FirstUnits())
	c.Rerunner = rerunner
}

// A FileStatus says which of a command's report files a run did not deliver.
type FileStatus struct {
	// Unwritten says which reports the job has yet to write.
	Unwritten error
	// Unreadable says which of this run's reports could not be read.
	Unreadable error
	// Standing are the results in reports that an earlier run of the job wrote, and this one left alone.
	Standing []*result.Result
}

// A Rerunner runs some of a command's units again: uncached, quietly, and leaving the user's output files alone.
type Rerunner interface {
	// FirstUnits returns the units of the user's own run.
	FirstUnits() []*result.Unit
	// Planned returns the names of all the units that the command asks for.
	Planned(ctx context.Context) ([]string, error)
	// Rerun makes one step of a confirmation.
	Rerun(ctx context.Context, step confirm.Step) (units []*result.Unit, exitCode int, err error)
}

// A NotStartedError is an error that came before the user's command had started.
type NotStartedError struct{ Cause error }

// NotStarted marks an error as one that came before the command had started. Its text stays as it is.
func NotStarted(cause error) error { return &NotStartedError{Cause: cause} }

func (e *NotStartedError) Error() string { return e.Cause.Error() }
func (e *NotStartedError) Unwrap() error { return e.Cause }
