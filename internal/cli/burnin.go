package cli

import (
	"context"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/process"

	"github.com/spf13/cobra"
)

type burnInFlags struct {
	burnIn  experiment.BurnIn
	base    string
	runners []string
}

func (a *app) burnInCommand() *cobra.Command {
	var f burnInFlags
	cmd := &cobra.Command{
		Use:   "burn-in -- COMMAND",
		Short: "Repeat the tests that a branch adds or changes, and block a new flake",
		Long: `Find the tests whose lines differ from those where this branch began, and those that
a changed helper serves. Run them again and again, each time in a fresh process, and
then in other orders, with other seeds and under other settings, as hunt does.

It exits 1 on a failure, unless that is the fault of a test which the branch does not
change. Tests that are quarantined are left out, and nothing is recorded.`,
		Example: "  sickbay burn-in --budget 3m -- npx playwright test",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usage(cmd, "give the test command after --")
			}
			if err := atLeastOne(cmd, "repeat", "budget"); err != nil {
				return err
			}
			return f.run(cmd.Context(), a, args)
		},
	}

	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.StringVar(&f.base, "base", "",
		"compare with where the branch left this `REF` (default its target, or the default branch)")
	flags.IntVar(&f.burnIn.Repeat, "repeat", 30, "run them up to `N` times")
	flags.DurationVar(&f.burnIn.Budget, "budget", 5*time.Minute, "stop after this `TIME`")
	runnerFlag(cmd, &f.runners)
	return cmd
}

func (f burnInFlags) run(ctx context.Context, a *app, command []string) error {
	ctx, release := process.Interruptible(ctx)
	defer release()

	lab, err := a.openLab(ctx, command, f.runners, toRead)
	if err != nil {
		return err
	}
	burnIn := f.burnIn
	burnIn.Base, err = a.lookup().BranchStart(ctx, f.base)
	if err != nil {
		return err
	}
	burnIn.Rules, err = rulesInForce(ctx, a, command)
	if err != nil {
		return err
	}

	burned, err := lab.BurnIn(ctx, burnIn)
	if err != nil {
		return err
	}
	if burned.Verdict != gate.Pass {
		a.exit = ExitBlocked
	}
	if err := render.BurnInFailures(a.textOutput(), burned); err != nil {
		return err
	}
	return a.say(burned, append(burned.Warnings, render.DescribeBurnIn(burned))...)
}

// rulesInForce returns the manifest's rules, and the stored ones too if there is a history to ask.
func rulesInForce(ctx context.Context, a *app, command []string) ([]*rule.Rule, error) {
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	j, err := a.newJob(ctx, command, toRead)
	if err != nil {
		return nil, err
	}
	if j.Absent {
		return j.InOwnVariant(snapshot).Rules, nil
	}
	return j.Rules(ctx, snapshot).Rules, nil
}
