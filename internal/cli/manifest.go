package cli

import (
	"fmt"

	"sickbay/internal/gate"
	"sickbay/internal/manifest"
	"sickbay/internal/render"

	"github.com/spf13/cobra"
)

func (a *app) manifestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "manifest",
		Short: "Edit and validate test-quarantine.json",
		Example: `  sickbay manifest add TestCheckout --scope example.com/shop/cart
  sickbay manifest check`,
		Args: cobra.NoArgs, // or a mistyped command would print the help and exit 0
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.addCommand(), a.renewCommand(), a.removeCommand(), a.checkCommand(), a.schemaCommand())
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Report every fault and expired entry in the manifest",
		Long: `Report every fault and expired entry in the manifest, and exit 1 if there are any.
Entries of all suites are checked, unless --suite-id names one.`,
		Example: "  sickbay manifest check",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			m, err := a.loadManifest()
			if err != nil {
				return err
			}
			v, out := gate.JudgeRules(m.Snapshot(a.suite, a.Now())), a.textOutput()
			summary := "is valid, with " + render.Count(len(m.Entries), "entry", "entries")
			if v.Decision != gate.Pass {
				a.exit, summary = ExitBlocked, "has "+render.Count(len(v.Reasons), "fault", "faults")+", so it grants nothing"
			}
			_, _ = fmt.Fprintf(out, "sickbay: %s %s\n", render.Line(m.Name), summary)
			if err := render.Findings(out, v, a.renderOptions(out)); err != nil || !a.json {
				return err
			}
			return render.JSON(a.Stdout, render.NewVerdict(v, render.Options{}))
		},
	}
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
