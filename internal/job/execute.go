package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// Each call to the runner goes through this file. It gets a scratch folder of its own,
// and its failures are redacted at once, so that every decision sees the same text.

// runCommand runs the user's command: all of it, or one shard's share if there is a split.
func (j *job) runCommand(ctx context.Context, request runner.RunRequest, split *shard.Split) (runner.CommandResult, error) {
	scratch, err := os.MkdirTemp(j.scratch, "")
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	request.Scratch = scratch

	var ran runner.CommandResult
	if split == nil {
		ran, err = j.chosen.Runner.Run(ctx, request)
	} else {
		ran, err = j.can.splitter.RunShard(ctx, request, *split)
	}
	j.Redaction.Failures(ran.Results, j.Snapshot)
	ran.FailureCodes = slices.Concat(ran.FailureCodes, j.unusualFailureCodes(), j.FailureCodes)
	return ran, err
}

// unusualFailureCodes returns those of the runner's failure codes that a part has to name.
func (j *job) unusualFailureCodes() []int {
	codes := slices.Clone(runner.FailureCodes(j.chosen.Runner))
	return slices.DeleteFunc(codes, func(code int) bool { return code == result.UsualFailureCode })
}

// list returns the tests of a request, and runs none. The runner must be able to list.
func (j *job) list(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	var listed runner.TestList
	part, err := j.runAside(ctx, func(spec runner.Spec) (result.Part, error) {
		request.Spec = spec
		var err error
		listed, err = j.can.lister.List(ctx, request)
		return listed.Part, err
	})
	listed.Part = part
	return listed, err
}

// runOnly runs some tests again. The runner must be able to choose.
func (j *job) runOnly(ctx context.Context, tests []*result.Result) (result.Part, error) {
	rules := j.inLane(j.Lane, j.IncludeSkipped).Rules
	return j.runAside(ctx, func(spec runner.Spec) (result.Part, error) {
		return j.can.chooser.RunOnly(ctx, runner.OnlyRequest{Spec: spec, Tests: tests, Rules: rules})
	})
}

// runInOrder runs some tests one after another, shuffled by a seed if there is one. The runner must be able to experiment.
func (j *job) runInOrder(ctx context.Context, tests []*result.Result, seed string) (result.Part, error) {
	rules := j.inLane("", j.IncludeSkipped).Rules
	return j.runAside(ctx, func(spec runner.Spec) (result.Part, error) {
		tried, err := j.can.experimenter.Try(ctx, runner.Trial{Spec: spec, Only: tests, Rules: rules, Seed: seed, Workers: 1})
		return tried.Part, err
	})
}

// runAside makes a run of sickbay's own, out of the user's sight. Its output is kept for where it goes wrong.
func (j *job) runAside(ctx context.Context, call func(runner.Spec) (result.Part, error)) (result.Part, error) {
	scratch, err := os.MkdirTemp(j.scratch, "")
	if err != nil {
		return result.Part{}, err
	}
	spec, output := j.quietSpec()
	spec.Scratch = scratch

	part, err := call(spec)
	j.Redaction.Failures(part.Results, j.Snapshot)
	part.BlockOnUnrecorded()
	if len(part.Errors) == 0 && part.HasUnexplainedExit() {
		part.Errors = []result.Error{{Message: fmt.Sprintf("the runner exited with code %d", *part.ExitCode)}}
	}
	for i := range part.Errors {
		if part.Errors[i].Detail == "" {
			part.Errors[i].Detail = output.String()
		}
	}
	return part, errors.Join(err, ctx.Err())
}

// quietSpec returns the user's command with no input, and the text that takes its output.
func (j *job) quietSpec() (runner.Spec, *scan.SharedText) {
	output := &scan.SharedText{}
	spec := j.Spec
	spec.Stdin = nil
	spec.Stdout = output
	spec.Stderr = output
	return spec, output
}
