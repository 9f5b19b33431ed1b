package cli

import (
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest"

	"github.com/spf13/cobra"
)

func (a *app) moveCommand() *cobra.Command {
	var from, to rule.Selector
	cmd := &cobra.Command{
		Use:               "move OLD NEW",
		Short:             "Point an entry at its test's new name or place, and keep its terms",
		Example:           "  sickbay manifest move test_pays test_pays --scope test_cart.py --to-scope test_checkout.py",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeEntries,
		RunE: func(_ *cobra.Command, args []string) error {
			present := selector(args[1], to)
			move := manifest.Move(selector(args[0], from), a.suite, present.Test, present.Scope)
			entry, err := a.manifestFile().Update(move, a.Now())
			if err != nil {
				return err
			}
			return showEdit(a, entry, describeEdit("moved", entry))
		},
	}
	entryFlags(cmd, &from)
	cmd.Flags().StringVar(&to.Scope, "to-scope", "", "the `SCOPE` that the test has now (default the entry's own)")
	return cmd
}
