package cli

import (
	"bytes"
	"fmt"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/shardplan"
	"sickbay/internal/job/userfile"

	"github.com/spf13/cobra"
)

type planFlags struct {
	planner   shardplan.Planner
	lane, out string
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan --shards N [--out FILE]",
		Short: "Divide the suite by its durations, for \"run --plan\"",
		Long: `Write a plan that divides the suite by the durations in its history. Shards that are
all given one plan file run each test once, and need no server. Tests that the plan
does not know are dealt out by name, so an old plan is safe to use.`,
		Example: `  sickbay suite plan --shards 4 --fallback --out plan.json
  sickbay run --shard 2/4 --plan plan.json -- npx jest`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(a, cmd) },
	}

	flags := cmd.Flags()
	flags.IntVar(&f.planner.Shards, "shards", 0, "divide it into `N` shards")
	flags.StringVar(&f.out, "out", "", "write the plan to `FILE` (default standard output)")
	flags.StringVar(&a.origin.Variant, "variant", "",
		"prefer the durations of the variant with this `NAME` (default $SICKBAY_VARIANT)")
	flags.StringVar(&f.lane, "lane", "all", "the `LANE` that the shards run")
	flags.BoolVar(&f.planner.IncludeSkipped, "include-skipped", false, "give the tests of skip rules a share too")
	flags.BoolVar(&f.planner.Fallback, "fallback", false, "if the history is down or refuses, write a plan with no durations")
	return cmd
}

func (f planFlags) run(a *app, cmd *cobra.Command) error {
	if f.planner.Shards < 1 || f.planner.Shards > result.MaxShards {
		return usage(cmd, "--shards is from 1 to %d", result.MaxShards)
	}
	lane, err := parseLane(cmd, f.lane)
	if err != nil {
		return err
	}
	if f.out != "" && !shardplan.MayReplace(a.repo.Abs(f.out)) {
		return fmt.Errorf("--out would overwrite %s, which is not a plan file; give the plan another name", f.out)
	}

	ctx := cmd.Context()
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return err
	}
	asker, err := a.newJob(ctx, nil, toRead)
	if err != nil {
		return err
	}

	planner := f.planner
	planner.Lane = lane
	planner.Notify = a.notify
	plan, err := planner.Make(ctx, asker, snapshot)
	if err != nil {
		return err
	}
	return f.write(a, plan)
}

// write puts a plan in the file that --out names, or else on standard output.
func (f planFlags) write(a *app, plan shard.PlanFile) error {
	if f.out == "" {
		return render.JSON(a.Stdout, plan)
	}

	var text bytes.Buffer
	if err := render.JSON(&text, plan); err != nil {
		return err
	}
	if err := userfile.Write(a.repo.Abs(f.out), text.Bytes()); err != nil {
		return err
	}
	return a.say(plan, "wrote "+f.out+": "+render.DescribePlan(plan.Shards))
}
