package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/recorder"
	"sickbay/internal/report"

	"github.com/spf13/cobra"
)

// originFlags say where a job runs, in place of what CI and git say.
type originFlags struct {
	result.Origin
	shard, event, out string
	labels            optional
}

// An optional is a flag for which empty is a value.
type optional struct {
	text  string
	given bool
}

func (o *optional) String() string { return o.text }
func (*optional) Type() string     { return "string" }

func (o *optional) Set(text string) error {
	o.text, o.given = text, true
	return nil
}

// add adds the flags that decide which rules and which earlier runs a verdict goes by.
func (o *originFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.Commit, "commit", "", "the `SHA` that was tested (default CI's, or git's)")
	flags.StringVar(&o.Branch, "branch", "", "the `BRANCH` (default CI's, or git's)")
	flags.StringVar(&o.shard, "shard", "", "this job is shard `I/N` of its run, or auto for CI's numbers (default the runner's own flag, or CI's)")
	o.addReview(cmd)
	flags.BoolVar(&o.Subset, "subset", false, "the run is meant to have only some of the suite's tests")
}

// addReview adds those that say whether the job tests a pull request, and what labels that has.
func (o *originFlags) addReview(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.event, "event", "",
		"the `EVENT` that started the run, where CI does not say: push, schedule, merge-queue or pull-request")
	flags.Var(&o.labels, "labels", "the pull request's `LABELS`, with commas between them, where CI does not say")
}

// addRecording adds those of a command that makes a part.
func (o *originFlags) addRecording(cmd *cobra.Command) {
	o.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Run, "run", "", "the `KEY` that all jobs of this CI run share (default CI's ID of the run)")
	flags.StringVar(&o.Variant, "variant", "", "the `NAME` of the job's configuration (default $SICKBAY_VARIANT, or the job, system and runtimes)")
	flags.IntVar(&o.Attempt, "attempt", 0, "this is attempt `N` of its job, from 1, and replaces its earlier ones (default CI's count)")
	flags.StringVar(&o.out, "out", "", "also write the part to `FILE`, for a later gate or record")
}

func (o *originFlags) check(cmd *cobra.Command) error {
	if key := cmd.Flags().Lookup("run"); key != nil && key.Changed && strings.TrimSpace(key.Value.String()) == "" { // as from a variable that is not set
		return usage(cmd, "--run is empty")
	}
	if cmd.Flags().Changed("attempt") && o.Attempt < 1 {
		return usage(cmd, "--attempt counts from 1")
	}
	if !slices.Contains([]result.Trigger{"", result.EventPush, result.EventSchedule, result.EventMergeQueue, result.EventPullRequest}, result.Trigger(o.event)) {
		return fmt.Errorf("--event is push, schedule, merge-queue or pull-request, and not %.40q", o.event)
	}
	return nil
}

// newJob returns this command's job. Its step is the arguments that tell it from others in the same CI job.
func (a *app) newJob(ctx context.Context, step []string, write bool) (_ *recorder.Recording, err error) {
	flags, o := a.origin, a.origin.Origin
	o.Suite, o.Variant, o.Event = a.suiteID(ctx), strings.TrimSpace(cmp.Or(o.Variant, a.Env.Get("SICKBAY_VARIANT"))), result.Trigger(flags.event)
	o.Run, o.Commit, o.Branch = strings.TrimSpace(o.Run), strings.TrimSpace(o.Commit), strings.TrimSpace(o.Branch)
	if flags.shard == "auto" && !ci.NumbersJobs(a.Env) {
		return nil, errors.New("--shard auto needs the variables of GitLab, Buildkite, CircleCI or Azure Pipelines; anywhere else, give --shard I/N")
	} else if flags.shard != "auto" && flags.shard != "" {
		if o.Shard, err = result.ParseShard(flags.shard); err != nil {
			return nil, fmt.Errorf("--shard: %w", err)
		}
	}
	if err := partfile.CheckOrigin(o); err != nil {
		return nil, err
	}
	j := a.history(write).NewJob(ctx, o, step, write)
	if j.Client.Remote {
		a.ruleSuite = o.Suite
	}
	if flags.out != "" {
		if j.Out = a.repo.Abs(flags.out); !mayReplace(j.Out, report.IsPart) || a.isJUnitOutput(j.Out) {
			return nil, fmt.Errorf("--out would overwrite %s, which is not a part file; give the part another name", flags.out)
		}
	}
	return j, nil
}

// mayReplace reports whether writing to a path would lose nothing but an earlier file of the same kind.
func mayReplace(path string, sameKind func(head []byte) bool) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 100))
	return sameKind(head)
}
