package cli

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"

	"github.com/spf13/cobra"
)

func (a *app) linkCommand() *cobra.Command {
	var in api.LinkTestIn
	cmd := &cobra.Command{
		Use:   "link OLD NEW",
		Short: "Say that one test became another, which takes over its history and rules",
		Long: `Give NEW the history, stored rules, labels, notes and alarms of OLD, whose ID and name
then lead to NEW. A run of the default branch does this by itself where git shows the move.
Link by hand where it does not, as when a test was renamed and rewritten at once.`,
		Example: `  sickbay tests link TestCart/adds TestBasket/adds --reason "The cart is now the basket"`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			history := a.history(toRead).Client
			in.InSuite = a.inSuite(ctx)
			if in.Test, err = a.testID(ctx, history, args[0]); err != nil {
				return err
			}
			if in.Body.To, err = a.testID(ctx, history, args[1]); err != nil {
				return err
			}

			linked, err := client.Call(ctx, history, api.LinkTest, in)
			if err != nil {
				return err
			}
			lines := []string{fmt.Sprintf("%s is now %s, ID %s", args[0], linked.Test.Name, linked.Test.ID)}
			lines = append(lines, describeRules("follows it: ", linked.RulesMoved)...)
			lines = append(lines, describeRules("stays with the old name: ", linked.RulesLeft)...)
			return a.say(linked, lines...)
		},
	}
	reasonFlag(cmd, &in.Body.Reason)
	return cmd
}

func (a *app) unlinkCommand() *cobra.Command {
	var in api.UnlinkTestIn
	cmd := &cobra.Command{
		Use:   "unlink OLD [NEW]",
		Short: "Undo a link, so that a former name is a test of its own again",
		Long: `Give OLD back its results, stored rules, labels and notes. Given only a test's present
name, it undoes the link by which the test got that name.`,
		Example: `  sickbay tests unlink TestCart/adds --reason "The basket's test is a new one"`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			history := a.history(toRead).Client
			in.InSuite = a.inSuite(ctx)
			in.Body.From = args[0]
			// A former name leads to its present test, so either argument would do for this.
			if in.Test, err = a.testID(ctx, history, args[len(args)-1]); err != nil {
				return err
			}

			unlinked, err := client.Call(ctx, history, api.UnlinkTest, in)
			if err != nil {
				return err
			}
			lines := []string{fmt.Sprintf("%s is a test of its own again, ID %s", unlinked.Test.Name, unlinked.Test.ID)}
			return a.say(unlinked, append(lines, describeRules("goes back to it: ", unlinked.RulesMoved)...)...)
		},
	}
	reasonFlag(cmd, &in.Body.Reason)
	return cmd
}

func describeRules(prefix string, rules []api.Rule) []string {
	return api.Each(rules, func(r api.Rule) string { return prefix + render.DescribeRule(r.Model()) })
}
