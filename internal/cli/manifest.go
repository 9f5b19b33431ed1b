package cli

import (
	"context"
	"fmt"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
	"sickbay/internal/job"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"

	"github.com/spf13/cobra"
)

func (a *app) manifestCommand() *cobra.Command {
	const example = `  sickbay manifest add TestCheckout --scope example.com/shop/cart
  sickbay manifest check`
	return group("manifest", "Edit and validate test-quarantine.json", example,
		a.addCommand(), a.renewCommand(), a.moveCommand(), a.removeCommand(),
		a.pruneCommand(), a.checkCommand(), a.schemaCommand())
}

type checkFlags struct {
	runners []string
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [-- COMMAND]",
		Short: "Report every fault in the manifest, and every entry that fits no test",
		Long: `Report every fault and expired entry in the manifest, and exit 1 if there are any.
Entries of all suites are checked, unless --suite-id names one. In a pull request,
a new or changed entry that lacks the label it needs is a fault too.

With a test command, list its whole suite without running it, and check that every
entry picks a test, that every test tagged @quarantine has an entry, and that each
test is in exactly one lane. An entry for another variant need pick no test here.`,
		Example: `  sickbay manifest check
  sickbay manifest check -- npx playwright test`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args) },
	}
	cmd.Flags().SetInterspersed(false) // what follows the command's name is the command's
	runnerFlag(cmd, &f.runners)
	a.origin.addReview(cmd)
	cmd.Flags().StringVar(&a.origin.Variant, "variant", "",
		"the `NAME` of the variant whose tests the command lists (default $SICKBAY_VARIANT, or the job, system and runtimes)")
	return cmd
}

// run checks the manifest by itself, or with a test command against that command's suite.
func (f checkFlags) run(ctx context.Context, a *app, command []string) error {
	lookup := a.lookup()
	m, err := lookup.Load()
	if err != nil {
		return err
	}
	valid := "is valid, with " + wording.Count(len(m.Entries), "entry", "entries")

	if len(command) == 0 {
		v := gate.JudgeRules(lookup.Checked(ctx, m, a.suite))
		return showCheck(ctx, a, m.Name, v, valid)
	}

	v, err := f.checkSuite(ctx, a, command, lookup.Checked(ctx, m, lookup.SuiteOf(ctx, m)))
	if err != nil {
		return err
	}
	return showCheck(ctx, a, m.Name, v, valid+", for a suite of "+wording.Count(v.Counts.Tests, "test", "tests"))
}

// checkSuite lists a command's tests, and holds some rules against them.
func (f checkFlags) checkSuite(ctx context.Context, a *app, command []string, snapshot rule.Snapshot) (gate.Verdict, error) {
	snapshot, err := a.inOwnVariant(ctx, snapshot)
	if err != nil {
		return gate.Verdict{}, err
	}
	j := job.Request{
		Spec:      runner.Spec{Command: command, Repo: a.repo, Env: a.Env},
		Runners:   f.runners,
		Snapshot:  snapshot,
		Notify:    a.notify,
		Redaction: a.redaction,
	}
	ctx, release := process.Interruptible(ctx)
	defer release()
	return j.Check(ctx, func() string { return a.lookup().BaseCommit(ctx) })
}

// showCheck shows the verdict on a manifest. ifValid is what to say of a manifest that has no fault.
func showCheck(ctx context.Context, a *app, name string, v gate.Verdict, ifValid string) error {
	summary := ifValid
	if v.Decision != gate.Pass {
		a.exit = ExitBlocked
		summary = "has " + wording.Count(len(v.Reasons), "fault", "faults")
	}

	out := a.textOutput()
	options := a.renderOptions(out)
	if _, err := fmt.Fprintf(out, "sickbay: %s %s\n", wording.Line(name), summary); err != nil {
		return err
	}
	if err := render.Findings(out, v, options); err != nil {
		return err
	}

	if v.Decision != gate.Pass { // only the faults are published, since no test has run
		a.publish(ctx, out, judgement{verdict: gate.Verdict{Decision: v.Decision, Reasons: v.Reasons}})
	}
	return a.showJSON(render.NewVerdict(v, options))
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
