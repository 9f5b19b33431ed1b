package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/process"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/userfile"
	"sickbay/internal/report"

	"github.com/spf13/cobra"
)

// originFlags say where a job runs, in place of what CI and git say.
type originFlags struct {
	result.Origin
	shard, event, out string
	labels            optionalFlag
}

// autoShard is the value of --shard that takes CI's numbers.
const autoShard = "auto"

// add adds the flags that decide which rules and which earlier runs a verdict goes by.
func (o *originFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.Commit, "commit", "", "the `SHA` that was tested (default CI's, or git's)")
	flags.StringVar(&o.Branch, "branch", "", "the `BRANCH` (default CI's, or git's)")
	flags.StringVar(&o.shard, "shard", "",
		"this job is shard `I/N` of its run, or auto for CI's numbers (default the runner's own flag, or CI's)")
	flags.BoolVar(&o.Subset, "subset", false, "the run is meant to have only some of the suite's tests")
	o.addReview(cmd)
}

// addReview adds the flags that say whether the job tests a pull request, and what labels that has.
func (o *originFlags) addReview(cmd *cobra.Command) {
	o.addEvent(cmd)
	cmd.Flags().Var(&o.labels, "labels", "the pull request's `LABELS`, with commas between them, where CI does not say")
}

// addEvent adds the flag that says what started the run, on which its trust depends.
func (o *originFlags) addEvent(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.event, "event", "",
		"the `EVENT` that started the run, where CI does not say: push, schedule, merge-queue or pull-request")
}

// addRecording adds the flags of a command that makes a part.
func (o *originFlags) addRecording(cmd *cobra.Command) {
	o.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Run, "run", "", "the `KEY` that all jobs of this CI run share (default CI's ID of the run)")
	flags.StringVar(&o.Variant, "variant", "",
		"the `NAME` of the job's configuration (default $SICKBAY_VARIANT, or the job, system and runtimes)")
	flags.IntVar(&o.Attempt, "attempt", 0,
		"this is attempt `N` of its job, from 1, and replaces its earlier ones (default CI's count)")
	flags.StringVar(&o.out, "out", "", "also write the part to `FILE`, for a later gate or record")
}

// check refuses values that make no sense, in whichever of these flags a command has.
func (o *originFlags) check(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if flags.Changed("run") && strings.TrimSpace(flags.Lookup("run").Value.String()) == "" { // as from a variable that is not set
		return usage(cmd, "--run is empty")
	}
	if flags.Changed("attempt") && o.Attempt < 1 {
		return usage(cmd, "--attempt counts from 1")
	}

	events := []result.Trigger{result.EventPush, result.EventSchedule, result.EventMergeQueue, result.EventPullRequest}
	if o.event != "" && !slices.Contains(events, result.Trigger(o.event)) {
		return fmt.Errorf("--event is push, schedule, merge-queue or pull-request, and not %.40q", o.event)
	}
	return nil
}

// given returns as much of a job's origin as the user has given. CI and git fill in the rest.
func (o *originFlags) given(suite string, env process.Env) (result.Origin, error) {
	shard, err := o.parseShard(env)
	if err != nil {
		return result.Origin{}, err
	}

	origin := o.Origin
	origin.Suite = suite
	origin.Shard = shard
	origin.Event = result.Trigger(o.event)
	origin.Variant = strings.TrimSpace(cmp.Or(o.Variant, env.Get("SICKBAY_VARIANT")))
	origin.Run = strings.TrimSpace(o.Run)
	origin.Commit = strings.TrimSpace(o.Commit)
	origin.Branch = strings.TrimSpace(o.Branch)
	return origin, partfile.CheckOrigin(origin)
}

// parseShard returns the shard that --shard names. It returns the zero shard where the numbers are left to CI.
func (o *originFlags) parseShard(env process.Env) (result.Shard, error) {
	if o.shard == autoShard && !ci.NumbersJobs(env) {
		return result.Shard{}, errors.New("--shard auto needs the variables of GitLab, Buildkite, CircleCI or Azure Pipelines; " +
			"anywhere else, give --shard I/N")
	}
	if o.shard == autoShard || o.shard == "" {
		return result.Shard{}, nil
	}

	shard, err := result.ParseShard(o.shard)
	if err != nil {
		return result.Shard{}, fmt.Errorf("--shard: %w", err)
	}
	return shard, nil
}

// newJob returns this command's job. Its step is the arguments that tell it from others in the same CI job.
func (a *app) newJob(ctx context.Context, step []string, write bool) (*recorder.Recording, error) {
	origin, err := a.origin.given(a.suiteID(ctx), a.Env)
	if err != nil {
		return nil, err
	}

	j := a.history(write).NewJob(ctx, origin, step, write)
	j.FindBase = a.lookup().BaseCommit
	if a.origin.out == "" {
		return j, nil
	}

	j.Out = a.repo.Abs(a.origin.out)
	if !userfile.MayReplace(j.Out, report.IsPart) || a.isJUnitOutput(j.Out) {
		return nil, fmt.Errorf("--out would overwrite %s, which is not a part file; give the part another name", a.origin.out)
	}
	return j, nil
}
