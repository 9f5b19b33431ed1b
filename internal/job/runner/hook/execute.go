package hook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/relay"
)

// reports are what a command left behind.
type reports struct {
	exitCode *int
	// starts are in the order in which they ended.
	starts []*start
}

// A finishedCommand is a command that has ended, and what its runners reported. The zero value is one that never started.
type finishedCommand struct {
	reports
	// silent names the runners that the user named, and that reported nothing.
	silent []string

	indirect bool
	advice   string
	// countsFailures means that one of the runners that reported exits with the number of its failures.
	countsFailures bool
	// mayBeReplayed means that a task cache may have answered for a runner, which then never started.
	mayBeReplayed bool
}

// execute runs the command armed, and reads what its runners reported. Hooks get the request, and shims the instruction.
func (r *Runner) execute(
	ctx context.Context, spec runner.Spec, asked request, instruction relay.Instruction,
) (finishedCommand, error) {
	serve := r.startAnew
	if r.mayFork(spec, asked) {
		serve = r.fork
	}
	left, err := serve(ctx, spec, asked, instruction)
	if err != nil {
		return finishedCommand{reports: reports{exitCode: left.exitCode}}, err
	}

	finished := finishedCommand{
		reports:       left,
		indirect:      r.Indirect,
		advice:        r.Advice,
		mayBeReplayed: spec.BehindCache && *left.exitCode == 0 && !asked.needsRunner(),
	}
	for _, name := range r.names() {
		reported := slices.ContainsFunc(left.starts, func(s *start) bool { return s.runner == name })
		if reported && !slices.Contains(r.Seen, name) {
			r.Seen = append(r.Seen, name)
		}
		if !reported && r.Named {
			finished.silent = append(finished.silent, name)
		}
	}
	for _, h := range r.Hooks {
		if h.CountsFailures && slices.Contains(r.Seen, h.Name) {
			finished.countsFailures = true
		}
	}
	return finished, nil
}

// startAnew arms the command in the request's scratch folder, and runs it to its end.
func (r *Runner) startAnew(ctx context.Context, spec runner.Spec, asked request, instruction relay.Instruction) (reports, error) {
	cmd, err := r.arm(spec, asked, instruction)
	if err != nil {
		return reports{}, runner.NotStarted(err)
	}
	finishNotices, err := relay.ShowNotices(spec.Scratch, spec.Stderr)
	if err != nil {
		return reports{}, runner.NotStarted(err)
	}
	finishWatching := watchFiles(spec.Scratch)
	code, err := process.Run(ctx, cmd)
	firstWritten := finishWatching()
	finishNotices()
	if err != nil {
		return reports{}, runner.NotStarted(err)
	}
	starts, err := r.readStarts(spec.Scratch, firstWritten, asked, instruction)
	return reports{exitCode: &code, starts: starts}, err
}

// commandResult joins what all the runners reported. It takes over their results, so it can be called only once.
func (f finishedCommand) commandResult() runner.CommandResult {
	if f.exitCode == nil {
		return runner.CommandResult{}
	}
	ran := join(f.starts)
	ran.ExitCode = f.exitCode
	// Each runner has kept its excused failures from its caller: by muting them, or by confirming them before it returned.
	ran.Proof = result.Muted
	hasOwnCodes := f.indirect || f.countsFailures
	if hasOwnCodes && ran.AsExecution().ExitedNonzero() {
		// A wrapper passes a failure on in its own way, as make does with 2. Only a failure that blocks can account for that.
		ran.FailureCodes = append(ran.FailureCodes, *f.exitCode)
	}
	f.explainSilence(&ran)
	return ran
}

// chosenTests returns what a run of only some tests showed. A later step of the command may well fail on the
// little that such a run leaves it, as a check of coverage would, and that says nothing of the tests.
func (f finishedCommand) chosenTests() result.Part {
	part := f.commandResult().Part
	if f.indirect && len(part.Results) > 0 {
		part.ExitCode = new(0)
	}
	return part
}

// unlisted returns those of a listing's rules whose tests some runner could not show, and why not.
func (f finishedCommand) unlisted(rules []*rule.Rule) map[*rule.Rule]string {
	reasons := map[*rule.Rule]string{}
	for _, s := range f.starts {
		for position, why := range s.unlisted {
			reasons[rules[position]] = why
		}
	}
	return reasons
}

// explainSilence says which runners reported nothing: in a warning if a task cache explains it, and else as unrecorded.
func (f finishedCommand) explainSilence(ran *runner.CommandResult) {
	ran.Untouched = len(f.starts) == 0 && len(f.silent) == 0
	if !ran.Untouched && len(f.silent) == 0 {
		return
	}
	if f.mayBeReplayed {
		ran.MayBeEmpty = true
		ran.Warnings = append(ran.Warnings, cmp.Or(strings.Join(f.silent, " and "), "the test runners")+
			" reported nothing to sickbay, as when a cache replays all their tasks, so no such test is recorded")
		return
	}

	for _, name := range f.silent {
		message := name + " reported nothing to sickbay: it did not start, or did not load sickbay's hook"
		ran.Unrecorded = append(ran.Unrecorded, result.Error{Message: message})
	}
	if ran.Untouched {
		ran.Unrecorded = append(ran.Unrecorded, noRunnerReported(*f.exitCode, f.advice))
	}
}

// noRunnerReported returns what to say of a command in which no runner reported.
func noRunnerReported(exitCode int, advice string) result.Error {
	message := "no test runner reported to sickbay"
	if exitCode != 0 {
		message = fmt.Sprintf("the command exited with code %d, and %s", exitCode, message)
	}
	return result.Error{Message: message + "; " + advice}
}
