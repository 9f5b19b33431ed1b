package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/choose"
	"sickbay/internal/job/runner/relay"
)

// A Callback is a call from within a job's command, by a shim or a hook, to another process of sickbay's.
type Callback struct {
	// Runner names the runner whose shim or hook is calling.
	Runner string
	// Spec has the caller's arguments as its command, and the job's armed folder as its Scratch.
	Spec   runner.Spec
	Notify func(message string)
	Now    func() time.Time
}

// Answer does what the call is for, and returns the exit code for its caller.
func (c Callback) Answer(ctx context.Context) (int, error) {
	if h, isHook := choose.Hook(c.Runner); isHook && h.Callback != nil {
		return h.Callback(ctx, c.Spec)
	}
	armed, err := arming.Read(c.Spec.Scratch)
	if err != nil {
		return 0, err
	}
	withinTest := armed.WithinTest(ctx)
	if onlyAsks := len(c.Spec.Command) == 0; onlyAsks {
		return exitCodeOfAnswer(withinTest), nil
	}
	if withinTest || c.Runner == arming.DisarmRequest {
		c.Spec.Env = armed.Disarm(c.Spec.Env)
		return process.Replace(ctx, c.Spec.Process(c.Spec.Command...))
	}
	chosen, runsTests := choose.Relayed(c.Spec.Command)
	if !runsTests {
		return process.Replace(ctx, c.Spec.Process(c.Spec.Command...)) // It stays armed, since it may start a runner.
	}
	return c.standIn(ctx, chosen, armed)
}

// exitCodeOfAnswer returns a yes or a no as a shell would have it.
func exitCodeOfAnswer(yes bool) int {
	if yes {
		return 0
	}
	return 1
}

// standIn follows the job's instruction with a runner that a script has started, and leaves the reply for the job.
func (c Callback) standIn(ctx context.Context, chosen choose.Chosen, armed arming.Armed) (int, error) {
	folder := c.Spec.Scratch
	instruction, err := relay.ReadInstruction(folder)
	if err != nil {
		return 0, err
	}
	label := armed.Label(c.Spec.Env)
	replyFile, err := relay.Announce(folder, chosen.Name, label)
	if err != nil {
		return 0, err
	}

	j, err := c.startJob(chosen, armed, instruction)
	if err != nil {
		return 0, err
	}
	defer j.close()
	ctx, release := process.Interruptible(ctx)
	defer release()

	reply, err := j.follow(ctx, instruction)
	if cause := context.Cause(ctx); cause != nil {
		// This explains all the errors that stopping the runner has left.
		reply.Part.Errors = []result.Error{{Message: fmt.Sprintf("%s was interrupted by %s", chosen.Name, cause)}}
	} else if err != nil {
		reply.Part.Errors = append(reply.Part.Errors, unjudged(err))
	}
	reply.Runner = chosen.Name
	reply.Label = label
	exitCode := exitCodeForCaller(reply.Part, j.Snapshot)
	if foundNothing := len(reply.Part.Results)+len(reply.Part.Errors) == 0; foundNothing && instruction.Run != nil {
		reply.Part.ExitCode = nil // The script decides what that means, as for a module with no packages.
	}
	if err := replyFile.Fill(reply); err != nil {
		return 0, err
	}

	if instruction.Run == nil {
		return 0, nil // In a run of sickbay's own, the command must go on to its other runners.
	}
	return exitCode, nil
}

// startJob readies a job for one start of a runner. It has no history, and leaves redaction to the job that it serves.
func (c Callback) startJob(chosen choose.Chosen, armed arming.Armed, instruction relay.Instruction) (*job, error) {
	asItIs := func(text string) string { return text }
	request := Request{Spec: c.Spec, Redaction: rule.Redaction{Text: asItIs, Name: asItIs}, Notify: c.Notify, Now: c.Now}
	request.Spec.Repo.Root = instruction.Root
	request.Spec.Lasting = instruction.Lasting
	request.Spec.Origin = instruction.Origin
	request.Spec.Env = armed.Disarm(c.Spec.Env).AlreadyForChild()
	request.Spec.InScript = true
	request.Spec.Untended = true // A later step may need what this one leaves running. The outer job ends it all.
	if instruction.Run != nil {
		terms := instruction.Run.Terms
		request.Snapshot = terms.Snapshot
		request.Snapshot.Warnings = nil
		request.Snapshot.Admission = nil // Only the outer job has a base commit, and can run the whole command again.
		request.RerunBudget = terms.RerunBudget
		request.Lane = terms.Lane
		request.IncludeSkipped = terms.IncludeSkipped
		request.Retries = terms.Retries
	}
	return request.startWith(chosen)
}

// follow carries out an instruction. What it returns is worth reporting even with an error.
func (j *job) follow(ctx context.Context, instruction relay.Instruction) (relay.Reply, error) {
	switch {
	case instruction.Run != nil:
		return j.settle(ctx, instruction)
	case instruction.List != nil && j.can.list():
		return j.listAsInstructed(ctx, *instruction.List)
	case instruction.Only != nil && j.can.choose():
		part, err := j.runAside(ctx, func(spec runner.Spec) (result.Part, error) {
			instruction.Only.Spec = spec
			return j.can.chooser.RunOnly(ctx, *instruction.Only)
		})
		return relay.Reply{Part: part}, err
	case instruction.Trial != nil && j.can.experiment():
		instruction.Trial.Spec = j.Spec
		instruction.Trial.Scratch = j.scratch
		tried, err := j.can.experimenter.Try(ctx, *instruction.Trial)
		return relay.Reply{Part: tried.Part, Insight: tried.Insight}, err
	default:
		return relay.Reply{}, fmt.Errorf("sickbay cannot list or choose the tests of %s", j.chosen.Name)
	}
}

// settle makes the user's own run, and all the runs that its failures call for.
func (j *job) settle(ctx context.Context, instruction relay.Instruction) (relay.Reply, error) {
	request := *instruction.Run
	request.Spec = j.Spec
	split := instruction.Split
	if !j.can.split() {
		split = nil // Each shard then runs all of these tests.
	}

	j.prepareReruns(ctx)
	ran, err := j.runCommand(ctx, request, split)
	_, notStarted := errors.AsType[*runner.NotStartedError](err)
	if notStarted && split == nil && !request.LeavesOut() {
		ran, err = j.runAsTyped(ctx, err)
	}
	if !j.believes(ran, split != nil || request.Others == runner.Omit) {
		ran.BlockOnUnrecorded()
	}
	ran.Lane = j.Lane
	mayBeEmpty := ran.MayBeEmpty
	ran.MayBeEmpty = true // Another runner of the command may have the tests.
	if err == nil {
		ran.Part, err = j.followUp(ctx, ran)
	}
	ran.MayBeEmpty = mayBeEmpty
	if ctx.Err() != nil {
		ran.Results = withoutCutShort(ran)
	}

	return relay.Reply{
		Part:         ran.Part,
		Warnings:     append(ran.Warnings, j.Snapshot.Warnings...),
		Doubts:       j.doubtsForHistory,
		Sharded:      ran.Sharded,
		DataOnStdout: ran.DataOnStdout,
	}, err
}

// withoutCutShort returns the results of a run that its caller has stopped, as a task runner does when another task fails.
// The tests that were running then have not failed.
func withoutCutShort(ran runner.CommandResult) []*result.Result {
	if ran.Rerunner == nil {
		return ran.Results
	}
	cutShort := map[*result.Result]bool{}
	for _, unit := range ran.Rerunner.FirstUnits() {
		if unit.Crash == nil {
			continue
		}
		for _, r := range unit.Crash.Hung {
			cutShort[r] = true
		}
	}
	return slices.DeleteFunc(ran.Results, func(r *result.Result) bool { return cutShort[r] })
}

// runAsTyped runs a command that sickbay could not prepare. Its caller then gets just what it would have without sickbay.
func (j *job) runAsTyped(ctx context.Context, obstacle error) (runner.CommandResult, error) {
	exitCode, err := process.Run(ctx, j.Spec.Process(j.Spec.Command...))
	if err != nil {
		return runner.CommandResult{}, err
	}
	ran := runner.CommandResult{Part: result.Part{ExitCode: &exitCode}}
	ran.Unrecorded = []result.Error{{Message: "sickbay could not follow " + j.chosen.Name, Detail: obstacle.Error()}}
	return ran, nil
}

func (j *job) listAsInstructed(ctx context.Context, request runner.RunRequest) (relay.Reply, error) {
	listed, err := j.list(ctx, request)
	reply := relay.Reply{Part: listed.Part, Unlisted: map[int]string{}}
	for position, q := range request.Rules {
		if why := listed.Unlisted[q]; why != "" {
			reply.Unlisted[position] = why
		}
	}
	return reply, err
}

// exitCodeForCaller returns 0 for a start whose failures are all excused, with proof, and else the runner's own exit code.
// The job judges all of it again, so this only decides whether the command's later steps run.
func exitCodeForCaller(part result.Part, snapshot rule.Snapshot) int {
	part.MayBeEmpty = true
	if gate.Judge(part, snapshot).Decision == gate.Pass {
		return 0
	}
	if part.ExitCode == nil && len(part.Errors) == 0 {
		return 0 // The runner had nothing to run, and what blocks is not its doing.
	}
	return *cmp.Or(part.ExitCode, new(result.UsualFailureCode))
}
