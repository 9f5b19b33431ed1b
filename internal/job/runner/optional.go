package runner

import (
	"context"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/core/triage"
)

// A listing, a run of chosen tests and a trial are runs of sickbay's own. They must leave the
// user's reports, traces and coverage files alone, and check no coverage threshold.

// A Lister can name a command's tests without running them.
type Lister interface {
	// List returns the whole suite's tests, unsharded. Each is Withheld if running the request would have left it out.
	List(ctx context.Context, request RunRequest) (TestList, error)
}

// A TestList is the tests that a command would run.
type TestList struct {
	result.Part
	// Unlisted holds the rules whose tests the list could not show, and why not.
	Unlisted map[*rule.Rule]string
	// Warning, if set, says why the list may lack some tests.
	Warning string
}

// A Chooser can run only some of a command's tests. Its Run also follows the treatments Hold and Omit.
type Chooser interface {
	// RunOnly runs the request's tests, with their failures held, and no others.
	RunOnly(ctx context.Context, request OnlyRequest) (result.Part, error)
}

// An OnlyRequest asks for some of a command's tests.
type OnlyRequest struct {
	Spec  `json:"-"`
	Tests []*result.Result
	// Rules still leave out subtests of those tests.
	Rules []*rule.Rule
}

// A Splitter can divide a suite among shards.
type Splitter interface {
	// RunShard makes the user's own run, kept to one shard's files, packages or classes.
	RunShard(ctx context.Context, request RunRequest, split shard.Split) (CommandResult, error)
}

// ShardsItself is what to say where a split is not followed, since that would divide the suite twice.
const ShardsItself = "--shard only labels this part, since the command shards itself"

// ShardFlags are the flags by which a runner, or a plugin of it, divides a suite without sickbay.
type ShardFlags struct {
	// Divide is the flag that turns the dividing on.
	Divide string
	// Fraction means that the value of Divide is "I/N", perhaps after a method of dividing, as in "hash:1/2".
	Fraction bool
	// Index, if set, is the flag that numbers the shard. The value of Divide is then how many shards there are.
	Index string
	// FromZero means that Index counts from 0.
	FromZero bool
}

// An Experimenter can run tests under controlled conditions.
type Experimenter interface {
	Try(ctx context.Context, trial Trial) (TrialResult, error)
}

// A Trial runs Only, in that order, or else the whole suite, unsharded. Every test is held and runs uncached, in
// a process that has run no test before. No failure stops the run, and the runner writes nothing to the project.
//
// A runner that cannot be given an order relies on Only being in the one that Seed gives the whole suite.
type Trial struct {
	Spec `json:"-"`
	Only []*result.Result
	// Rules still leave out subtests of the tests in Only.
	Rules []*rule.Rule

	// Subject is the test in question, if there is one. A runner may leave out all that cannot share a process with it.
	Subject *result.Result
	// Seed shuffles the tests. Without one they are in their usual order, whatever the command says.
	Seed string
	// Workers is how many to use, or 0 for the command's own number.
	Workers int
	// Rounds, if above 1, is how often each test runs in the one process. Its result has an attempt for each round.
	Rounds int
	// Seeds are those of the first round. Each later round has the next number, where a process can change its seed.
	Seeds triage.Seeds
	// Race turns the race detector on.
	Race bool
	// Watch asks for the state that each test leaves changed.
	Watch bool
	// Undo is state to put back after each test, once its changes have been noted. It is only for a trial that watches.
	Undo []triage.SharedState
	// IsRerun means that the trial stands for the user's own run. So it loads all the files that the command would,
	// though it runs only some tests, and keeps a seed for random numbers that the command fixes.
	IsRerun bool
	// AsTyped leaves the order and the workers to the command.
	AsTyped bool
	// Keep is a folder for what a failure leaves, such as a trace.
	Keep string
}

// A TrialResult is what a trial showed.
type TrialResult struct {
	result.Part
	Insight
	// Forked means that the fork of a loaded runner may have made the trial, and no new start.
	Forked bool
}

// An Insight is what a trial showed besides the outcomes of its tests.
type Insight struct {
	// Repeats means that the command as typed runs each test more than once in a process.
	Repeats bool
	// Levers are those that the runner has for these tests. One that a trial asked for, and did not get, is left out.
	Levers []triage.Lever
	// Changes are what the tests of a watched trial left changed, in order.
	Changes []triage.SharedStateChange
	// Created holds the absolute paths of what the tests are known to have created outside the project.
	Created []string
}

// Add takes in the insight of another start of a runner in the same trial.
func (i *Insight) Add(other Insight) {
	i.Repeats = i.Repeats || other.Repeats
	i.Levers = append(i.Levers, other.Levers...)
	i.Changes = append(i.Changes, other.Changes...)
	i.Created = append(i.Created, other.Created...)
}

// A Reproducer can say how a person would make a trial.
type Reproducer interface {
	// Reproduce returns the shortest command of the runner's own that runs a trial's Only in order, with its
	// rounds, its race detector and its seeds, or nil if it knows none. The caller sets the hash seed.
	Reproduce(trial Trial) []string
}

// A FailureCoder has its own exit codes for "tests failed, and nothing else did", as cargo-nextest has 100.
type FailureCoder interface {
	FailureCodes() []int
}

// FailureCodes returns the exit codes by which a runner says that tests failed, and nothing else did.
func FailureCodes(r Runner) []int {
	if coder, ok := r.(FailureCoder); ok {
		return coder.FailureCodes()
	}
	return []int{result.UsualFailureCode}
}

// PartOfUnits returns what the units of a run of sickbay's own show by themselves, with nothing run again.
func PartOfUnits(units []*result.Unit, exitCode int) result.Part {
	var reports []result.Report
	for _, unit := range units {
		reports = append(reports, unit.Report())
	}
	return result.Part{Report: result.Merge(reports...), ExitCode: &exitCode}
}
