package hook

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/relay"
)

// A finishedCommand is a command that has ended, and what its runners reported. The zero value is one that never started.
type finishedCommand struct {
	exitCode *int
	// starts are in the order in which they ended.
	starts []*start
	// silent names the runners that the user named, and that reported nothing.
	silent []string

	// armed names all the runners that could have reported.
	armed    []string
	indirect bool
	// mayBeReplayed means that a task cache may have answered for a runner, which then never started.
	mayBeReplayed bool
}

// execute runs the command armed, and reads what its runners reported. Hooks get the request, and shims the order.
func (r *Runner) execute(ctx context.Context, spec runner.Spec, asked request, order relay.Order) (finishedCommand, error) {
	cmd, err := r.arm(spec, asked, order)
	if err != nil {
		return finishedCommand{}, runner.NotStarted(err)
	}
	code, err := process.Run(ctx, cmd)
	if err != nil {
		return finishedCommand{}, runner.NotStarted(err)
	}
	starts, err := r.readStarts(spec.Scratch, asked, order)
	if err != nil {
		return finishedCommand{exitCode: &code}, err
	}

	finished := finishedCommand{
		exitCode:      &code,
		starts:        starts,
		armed:         r.names(),
		indirect:      r.Indirect,
		mayBeReplayed: spec.BehindCache && code == 0 && !asked.needsRunner(),
	}
	for _, name := range finished.armed {
		reported := slices.ContainsFunc(starts, func(s *start) bool { return s.runner == name })
		if reported && !slices.Contains(r.Seen, name) {
			r.Seen = append(r.Seen, name)
		}
		if !reported && r.Named {
			finished.silent = append(finished.silent, name)
		}
	}
	return finished, nil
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
	if f.indirect && ran.AsExecution().ExitedNonzero() {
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
	var silences []string
	for _, name := range f.silent {
		silences = append(silences, name+" reported nothing to sickbay")
	}
	ran.Untouched = len(f.starts) == 0 && len(f.silent) == 0
	if ran.Untouched {
		silences = []string{"no test runner reported to sickbay"}
	}

	for _, silence := range silences {
		if f.mayBeReplayed {
			ran.Warnings = append(ran.Warnings, silence+", as when a cache replays all its tasks, so no such test is recorded")
			ran.MayBeEmpty = true
			continue
		}
		unrecorded := result.Error{Message: silence + ": it did not start, or did not load sickbay's hook"}
		if ran.Untouched {
			unrecorded.Message = silence + "; if the command starts none of " + strings.Join(f.armed, ", ") +
				", say where it writes its reports with --report 'reports/*.xml'"
		}
		ran.Unrecorded = append(ran.Unrecorded, unrecorded)
	}
}
