package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/process"

	"github.com/spf13/cobra"
)

func (a *app) burnInCommand() *cobra.Command {
	var b experiment.BurnIn
	var base string
	var runners []string
	cmd := &cobra.Command{
		Use:   "burn-in -- COMMAND",
		Short: "Repeat the tests that a branch adds or changes, and block a new flake",
		Long: `Find the tests whose lines differ from those where this branch began, and run them
again and again, each time in a fresh process. It exits 1 on any failure. Tests
that are quarantined are left out, and nothing is recorded.`,
		Example: "  sickbay burn-in --budget 3m -- npx playwright test",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usage(cmd, "give the test command after --")
			} else if err := atLeastOne(cmd, "repeat", "budget"); err != nil {
				return err
			}
			ctx, release := process.Interruptible(cmd.Context())
			defer release()
			l, err := a.openLab(ctx, args, runners, toRead)
			if err != nil {
				return err
			}
			r := a.review(ctx)
			r.Job = ci.Read(a.Env, a.repo.Checkout(ctx))
			if b.Base = r.Start(ctx, base); b.Base == "" {
				return fmt.Errorf("git cannot say where this branch left %s; fetch that, or name another with --base", cmp.Or(base, r.Job.Targets()[0]))
			}
			snapshot, err := a.snapshot(ctx)
			if err != nil {
				return err
			}
			if !l.Absent {
				j, err := a.newJob(ctx, args, toRead)
				if err != nil {
					return err
				}
				snapshot = j.Rules(ctx, snapshot)
			}
			b.Rules = snapshot.Rules
			out, err := l.BurnIn(ctx, b)
			if err != nil {
				return err
			}
			return a.showBurned(out)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&base, "base", "", "compare with where the branch left this `REF` (default its target, or the default branch)")
	cmd.Flags().IntVar(&b.Repeat, "repeat", 30, "run them up to `N` times")
	cmd.Flags().DurationVar(&b.Budget, "budget", 5*time.Minute, "stop after this `TIME`")
	runnerFlag(cmd, &runners)
	return cmd
}

func (a *app) showBurned(out experiment.Burned) error {
	var text strings.Builder
	ran := 0
	for _, t := range out.Tests {
		ran += min(t.Runs, 1)
		if t.Failed > 0 {
			fmt.Fprintf(&text, "✗ %s failed %d of %d runs\n%s", wording.Line(t.Name+" ("+t.Scope+")"), t.Failed, t.Runs, render.Excerpt(t.Failure))
		}
	}
	if _, err := fmt.Fprint(a.textOutput(), text.String(), render.Excerpt(out.Trouble)); err != nil {
		return err
	}
	summary := fmt.Sprintf("passed: %s ran cleanly %s, which rules out a failure rate of %.1f%% or more",
		wording.Count(ran, "changed test", "changed tests"), wording.Count(out.Runs, "time", "times"), 100*out.RulesOut)
	switch {
	case out.Verdict != gate.Pass:
		a.exit, summary = ExitBlocked, `blocked: the changed tests did not all run cleanly; "sickbay triage" finds why`
	case len(out.Tests) == 0:
		summary = "passed: this branch adds and changes no test that is not quarantined"
	case ran == 0:
		summary = "passed, with nothing proven: all the changed tests were skipped"
	}
	return a.say(out, append(out.Warnings, summary)...)
}
