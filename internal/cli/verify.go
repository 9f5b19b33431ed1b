package cli

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/process"

	"github.com/spf13/cobra"
)

func (a *app) verifyCommand() *cobra.Command {
	var f labFlags
	var repeat int
	cmd := &cobra.Command{
		Use:   "verify TEST -- COMMAND",
		Short: "Prove that a flaky test is fixed",
		Long: `Run a test under the conditions in which its triage made it fail, often enough to rule
its failure rate out, and then in its suite. With no triage, run it alone 100 times.
It exits 1 on any failure.

In a project that has CI, a fix is verified once it has held both there and locally.`,
		Example: "  sickbay verify TestCart/applies_coupon -- go test -race ./...",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := atLeastOne(cmd, "repeat"); err != nil {
				return err
			}
			ctx, release := process.Interruptible(cmd.Context())
			defer release()
			l, err := a.labFor(ctx, f, args)
			if err != nil {
				return err
			}
			v, err := l.Verify(ctx, repeat)
			if release(); err != nil {
				return fmt.Errorf("nothing was proven: %w", err)
			}
			if err := render.Proof(a.textOutput(), v.Verification); err != nil {
				return err
			}
			switch runs := wording.Count(v.Runs, "run", "runs"); {
			case v.Refuted:
				a.exit = ExitBlocked
				return a.say(v, "the test is not fixed")
			case !v.Held:
				a.exit = ExitBlocked
				return a.say(v, "nothing was proven, since the test did not run cleanly")
			case !v.Verified:
				return a.say(v, "the fix held for "+runs+", and is not verified yet: "+v.Pending)
			default:
				return a.say(v, slices.Concat([]string{"the fix is verified, after " + runs}, a.offerRelease(cmd.Context(), l, v.Fix))...)
			}
		},
	}
	f.add(cmd)
	cmd.Flags().IntVar(&repeat, "repeat", 0, "make `N` runs, or as many more as the test's baseline needs")
	return cmd
}

// offerRelease asks a person whether to end the subject's quarantine, or else says how to.
func (a *app) offerRelease(ctx context.Context, l *experiment.Lab, fix *model.Fix) (lines []string) {
	if fix.Commit == "" {
		lines = append(lines, "no fixing commit is recorded, since the tree is not a clean checkout; commit, and verify again")
	}
	in := l.InTest()
	rules, _ := client.List(ctx, l.Client, api.ListRules, api.ListRulesIn{InSuite: in.InSuite}, 0) // it is only an offer
	if slices.ContainsFunc(rules, func(r api.Rule) bool { return r.TestID == in.Test && r.Unless == nil }) {
		if !a.confirm("The fix is verified. Once it is merged, the test's quarantine can end, and this would end it now") {
			lines = append(lines, "once it is merged, end its quarantine with: sickbay tests release "+in.Test)
		} else if out, err := client.Call(ctx, l.Client, api.ReleaseTest, api.ReleaseIn{InTest: in, Body: api.Grace{Days: api.GraceDays}}); err != nil {
			lines = append(lines, "its quarantine did not end: "+err.Error())
		} else {
			lines = append(lines, describeRelease(out)...)
		}
	}
	if manifest, err := a.snapshot(ctx); err == nil {
		if q := l.RuleFor(manifest.Rules); q != nil {
			lines = append(lines, "take its entry out, with the fix or after it: "+wording.RemoveCommand(q, a.renderOptions(nil).ManifestFlags...))
		}
	}
	return lines
}

func describeRelease(out api.Released) (lines []string) {
	for _, r := range out.Ended {
		lines = append(lines, "deactivated "+render.DescribeRule(r.Model()))
	}
	if out.Grace != nil {
		lines = append(lines, "created "+render.DescribeRule(out.Grace.Model()))
	} else if lines == nil {
		lines = []string{"the test had no stored rule of its own"}
	}
	return lines
}
