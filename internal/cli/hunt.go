package cli

import (
	"cmp"
	"context"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/result"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/process"
	"sickbay/internal/job/publish"

	"github.com/spf13/cobra"
)

type huntFlags struct {
	budget         time.Duration
	shard, summary string
	runners        []string
}

func (a *app) huntCommand() *cobra.Command {
	var f huntFlags
	cmd := &cobra.Command{
		Use:   "hunt -- COMMAND",
		Short: "Find the flaky tests of a suite that has no history, by experiment",
		Long: `Run a suite in other orders, in parts, repeated in one process, with other seeds and
under other settings. Confirm and triage each test that both passes and fails, and print
one ranked list, with the commands that quarantine each or verify its fix.

Nothing in the project changes, and no run counts toward a failure rate. It ends when it
has no more to try, at the budget, or on Ctrl-C, and exits 0 whatever it found.`,
		Example: `  sickbay hunt -- pytest
  sickbay hunt --budget 30m --shard 2/4 -- go test ./...`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usage(cmd, "give the test command after --")
			}
			if err := atLeastOne(cmd, "budget"); err != nil {
				return err
			}
			shard, err := result.ParseShard(cmp.Or(f.shard, "1/1"))
			if err != nil {
				return usage(cmd, "--shard: %v", err)
			}

			start := a.Now()
			hunted, err := f.hunt(cmd.Context(), a, args, experiment.Hunt{Deadline: start.Add(f.budget), Shard: shard})
			if err != nil {
				return err
			}
			return f.show(a, render.NewHuntReport(hunted, a.Now().Sub(start)))
		},
	}

	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.DurationVar(&f.budget, "budget", 10*time.Minute, "stop after this `TIME`")
	flags.StringVar(&f.shard, "shard", "", "hunt only among share `I/N` of the tests, and leave the rest to other jobs")
	flags.StringVar(&f.summary, "summary", "", "also append the list, as Markdown, to `FILE` (default $GITHUB_STEP_SUMMARY)")
	a.origin.addEvent(cmd)
	runnerFlag(cmd, &f.runners)
	return cmd
}

func (f huntFlags) hunt(ctx context.Context, a *app, command []string, request experiment.Hunt) (experiment.Hunted, error) {
	ctx, release := process.Interruptible(ctx)
	defer release()

	lab, err := a.openLab(ctx, command, f.runners, toWrite)
	if err != nil {
		return experiment.Hunted{}, err
	}
	request.Rules, err = rulesInForce(ctx, a, command)
	if err != nil {
		return experiment.Hunted{}, err
	}
	job, err := a.newJob(ctx, command, toRead)
	if err != nil {
		return experiment.Hunted{}, err
	}
	request.Origin = job.Origin
	return lab.Hunt(ctx, request)
}

func (f huntFlags) show(a *app, report render.HuntReport) error {
	a.appendSummary(cmp.Or(f.summary, publish.StepSummary(a.Env)), report.Markdown())
	if err := report.WriteFinds(a.textOutput()); err != nil {
		return err
	}
	return a.say(report, report.Conclusions()...)
}
