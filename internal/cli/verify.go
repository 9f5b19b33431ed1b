package cli

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/process"

	"github.com/spf13/cobra"
)

type verifyFlags struct {
	lab    labFlags
	repeat int
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify TEST -- COMMAND",
		Short: "Prove that a flaky test is fixed",
		Long: `Run a test under the conditions in which its triage made it fail, often enough to rule
its failure rate out, and then in its suite. With no triage, run it alone 100 times.
Then run the commit that failed, to show that it still does.

It exits 1 on any failure, if only documents or comments have changed since the test
failed, and if the old commit does not fail either.

In a project that has CI, a fix is verified once it has held both there and locally.`,
		Example: "  sickbay verify TestCart/applies_coupon -- go test -race ./...",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := atLeastOne(cmd, "repeat"); err != nil {
				return err
			}
			lab, v, err := f.verify(cmd.Context(), a, args)
			if err != nil {
				return err
			}
			return showVerification(cmd.Context(), a, lab, v)
		},
	}
	f.lab.add(cmd)
	cmd.Flags().IntVar(&f.repeat, "repeat", 0, "make `N` runs, or as many more as the test's baseline needs")
	return cmd
}

// verify makes the runs. Only they catch Ctrl-C, so that it still ends the command at the question that may follow.
func (f verifyFlags) verify(ctx context.Context, a *app, args []string) (*experiment.Lab, experiment.Verification, error) {
	ctx, release := process.Interruptible(ctx)
	defer release()

	lab, err := f.lab.open(ctx, a, args)
	if err != nil {
		return nil, experiment.Verification{}, err
	}
	v, err := lab.Verify(ctx, f.repeat)
	if err != nil {
		return nil, experiment.Verification{}, fmt.Errorf("nothing was proven: %w", err)
	}
	return lab, v, nil
}

func showVerification(ctx context.Context, a *app, lab *experiment.Lab, v experiment.Verification) error {
	if err := render.Proof(a.textOutput(), v); err != nil {
		return err
	}

	value := render.NewVerification(v)
	runs := wording.Count(v.Runs, "run", "runs")
	switch {
	case v.Refuted:
		a.exit = ExitBlocked
		return a.say(value, "the test is not fixed")
	case !v.Held:
		a.exit = ExitBlocked
		return a.say(value, "nothing was proven, since the test did not run cleanly")
	case v.Unproven:
		a.exit = ExitBlocked
		return a.say(value, "nothing was proven: "+v.Pending)
	case !v.Verified:
		return a.say(value, "the fix held for "+runs+", and is not verified yet: "+v.Pending)
	}

	lines := []string{"the fix is verified, after " + runs}
	if v.Fix.Commit == "" {
		lines = append(lines, "no fixing commit is recorded, since the tree is not a clean checkout; commit, and verify again")
	}
	lines = append(lines, offerRelease(ctx, a, lab)...)
	lines = append(lines, howToRemoveEntry(ctx, a, lab)...)
	return a.say(value, lines...)
}

// offerRelease asks a person whether to end the subject's stored rules, or else says how to. It returns the lines to show.
func offerRelease(ctx context.Context, a *app, lab *experiment.Lab) []string {
	subject := lab.InTest()
	rules, _ := client.List(ctx, lab.Client, api.ListRules, api.ListRulesIn{InSuite: subject.InSuite}, 0) // it is only an offer
	// A rule with an Unless is what an earlier release left, for the branches that lack the fix.
	awaitsRelease := func(r api.Rule) bool { return r.TestID == subject.Test && r.Unless == nil }
	if !slices.ContainsFunc(rules, awaitsRelease) {
		return nil
	}

	if !a.confirm("The fix is verified. Once it is merged, the test's quarantine can end, and this would end it now") {
		return []string{"once it is merged, end its quarantine with: sickbay tests release " + subject.Test}
	}
	in := api.ReleaseIn{InTest: subject, Body: api.Grace{Days: api.GraceDays}}
	released, err := client.Call(ctx, lab.Client, api.ReleaseTest, in)
	if err != nil {
		return []string{"its quarantine did not end: " + err.Error()}
	}
	return render.Release(released)
}

// howToRemoveEntry returns a line with the command that takes the subject's entry out of the manifest, if it has one.
func howToRemoveEntry(ctx context.Context, a *app, lab *experiment.Lab) []string {
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return nil // the fix is verified, whatever is wrong with the manifest
	}
	entry := lab.RuleFor(snapshot.Rules)
	if entry == nil {
		return nil
	}
	command := wording.RemoveCommand(entry, a.manifestFlags(a.lookup().SuiteForEntries())...)
	return []string{"take its entry out, with the fix or after it: " + command}
}
