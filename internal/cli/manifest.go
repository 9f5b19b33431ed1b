package cli

import (
	"context"
	"fmt"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/wording"
	"sickbay/internal/job"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"

	"github.com/spf13/cobra"
)

func (a *app) manifestCommand() *cobra.Command {
	return group("manifest", "Edit and validate test-quarantine.json", `  sickbay manifest add TestCheckout --scope example.com/shop/cart
  sickbay manifest check`, a.addCommand(), a.renewCommand(), a.removeCommand(), a.pruneCommand(), a.checkCommand(), a.schemaCommand())
}

func (a *app) checkCommand() *cobra.Command {
	j := job.Request{Notify: a.notify, Redaction: a.redaction}
	cmd := &cobra.Command{
		Use:   "check [-- COMMAND]",
		Short: "Report every fault in the manifest, and every entry that fits no test",
		Long: `Report every fault and expired entry in the manifest, and exit 1 if there are any.
Entries of all suites are checked, unless --suite-id names one. In a pull request,
a new or changed entry that lacks the label it needs is a fault too.

With a test command, list its whole suite without running it, and check that every
entry picks a test, that every test tagged @quarantine has an entry, and that each
test is in exactly one lane.`,
		Example: `  sickbay manifest check
  sickbay manifest check -- npx playwright test`,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.loadManifest()
			if err != nil {
				return err
			}
			suite := a.suite
			if len(args) > 0 {
				suite = a.manifestSuite(cmd.Context(), m)
			}
			j.Snapshot = a.granted(cmd.Context(), m, suite, (*manifest.Manifest).Checked)
			for _, e := range m.Entries {
				if suite != "" && e.Suite != "" && e.Suite != suite && m.Policy.Suites == nil {
					j.Snapshot.Warnings = append(j.Snapshot.Warnings, fmt.Sprintf("%s: the entry for %q was left unchecked: it is for the suite %s, and this is %s", e.Source, e.Selector, e.Suite, suite))
				}
			}
			v := gate.JudgeRules(j.Snapshot)
			summary := "is valid, with " + wording.Count(len(m.Entries), "entry", "entries")
			if len(args) > 0 {
				if v, err = a.checkSuite(cmd.Context(), j, args); err != nil {
					return err
				}
				summary += ", for a suite of " + wording.Count(v.Counts.Tests, "test", "tests")
			}
			if v.Decision != gate.Pass {
				a.exit, summary = ExitBlocked, "has "+wording.Count(len(v.Reasons), "fault", "faults")
			}
			out := a.textOutput()
			if v.Decision != gate.Pass {
				defer a.publish(cmd.Context(), out, gate.Verdict{Decision: v.Decision, Reasons: v.Reasons})
			}
			_, _ = fmt.Fprintf(out, "sickbay: %s %s\n", wording.Line(m.Name), summary)
			if err := render.Findings(out, v, a.renderOptions(out)); err != nil || !a.json {
				return err
			}
			return render.JSON(a.Stdout, render.NewVerdict(v, a.renderOptions(out)))
		},
	}
	cmd.Flags().SetInterspersed(false)
	runnerFlag(cmd, &j.Runners)
	a.origin.addReview(cmd)
	return cmd
}

func (a *app) checkSuite(ctx context.Context, j job.Request, command []string) (gate.Verdict, error) {
	j.Spec = runner.Spec{Command: command, Repo: a.repo, Env: a.Env}
	ctx, release := process.Interruptible(ctx)
	defer release()
	return j.Check(ctx)
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the manifest's JSON Schema, for editors",
		Example: "  sickbay manifest schema > test-quarantine.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.Stdout.Write(manifest.Schema)
			return err
		},
	}
}
