package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/core/wording"
	"sickbay/internal/job"

	"github.com/spf13/cobra"
)

type planFlags struct {
	shards                   int
	lane, out                string
	includeSkipped, fallback bool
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch _, known := lanes[f.lane]; {
			case f.shards < 1 || f.shards > result.MaxShards:
				return usage(cmd, "--shards is from 1 to %d", result.MaxShards)
			case !known:
				return usage(cmd, "--lane is all, required or quarantine")
			case f.out != "" && !mayReplace(a.repo.Abs(f.out), func(head []byte) bool { return bytes.Contains(head, []byte(shard.FileKey)) }):
				return fmt.Errorf("--out would overwrite %s, which is not a plan file; give the plan another name", f.out)
			}
			plan, err := a.makePlan(cmd.Context(), f)
			if err != nil {
				return err
			}
			return a.writePlan(plan, f.out)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&f.shards, "shards", 0, "divide it into `N` shards")
	flags.StringVar(&f.out, "out", "", "write the plan to `FILE` (default standard output)")
	flags.StringVar(&a.origin.Variant, "variant", "", "prefer the durations of the variant with this `NAME` (default $SICKBAY_VARIANT)")
	flags.StringVar(&f.lane, "lane", "all", "the `LANE` that the shards run")
	flags.BoolVar(&f.includeSkipped, "include-skipped", false, "give the tests of skip rules a share too")
	flags.BoolVar(&f.fallback, "fallback", false, "if the history is down or refuses, write a plan with no durations")
	return cmd
}

func (a *app) makePlan(ctx context.Context, f planFlags) (shard.PlanFile, error) {
	j := job.Request{Lane: lanes[f.lane], IncludeSkipped: f.includeSkipped}
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return shard.PlanFile{}, err
	}
	asker, err := a.newJob(ctx, nil, toRead)
	if err != nil {
		return shard.PlanFile{}, err
	}
	o := asker.Origin
	asker.Notify = func(string) {} // it would speak of a verdict, and the next call meets the same fault
	j.Snapshot = asker.Rules(ctx, snapshot)
	plan, err := asker.AskPlan(ctx, o.Suite, api.PlanFor{Variant: o.Variant, Lane: j.Lane, Shards: f.shards, Choice: j.Choice()})
	switch {
	case err != nil && !f.fallback:
		return plan, fmt.Errorf("no plan was written: %w. With --fallback, one with no durations would be", err)
	case err != nil:
		a.notify("the plan has no durations, so it splits by name: " + err.Error())
		plan = shard.PlanFile{Version: shard.FileVersion, Shards: shard.Blank(f.shards)}
	case plan.Shards.Size() == 0:
		a.notify("the plan has no durations, so it splits by name: the suite " + o.Suite + " has no complete run")
	}
	return plan, nil
}

func (a *app) writePlan(plan shard.PlanFile, name string) error {
	var longest int64
	for i, share := range plan.Shards {
		longest, plan.Shards[i].Units = max(longest, share.Micros), append([]string{}, share.Units...) // and not null
	}
	if name == "" {
		return render.JSON(a.Stdout, plan)
	}
	var text bytes.Buffer
	path := a.repo.Abs(name)
	if err := cmp.Or(render.JSON(&text, plan), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if err := os.WriteFile(path, text.Bytes(), 0o666); err != nil {
		return err
	}
	return a.say(plan, fmt.Sprintf("wrote %s: %s in %s, of which the slowest takes %s", name, wording.Count(plan.Shards.Size(), "scope", "scopes"),
		wording.Count(len(plan.Shards), "shard", "shards"), (time.Duration(longest)*time.Microsecond).Round(time.Millisecond)))
}

// readPlan reads the plan file that a shard was given.
func (a *app) readPlan(name string, own result.Shard) (shard.Plan, error) {
	var plan shard.PlanFile
	count := max(own.Count, 1)
	var data []byte
	text, err := a.openText(name)
	if err == nil {
		data, err = io.ReadAll(text)
	}
	if err == nil {
		if err = jsoncodec.Unmarshal(data, &plan); err != nil {
			err = fmt.Errorf("it is cut short or damaged: %w", err)
		} else {
			err = plan.Check(count)
		}
	}
	if err != nil {
		return nil, fmt.Errorf(`the plan %s cannot be followed, and a guess could drop tests: %w. `+
			`Write it with "sickbay suite plan --shards %d --out FILE", and give every shard the same file`, name, err, count)
	}
	return plan.Shards, nil
}
