package cli

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"

	"github.com/spf13/cobra"
)

func (a *app) renameTestCommand() *cobra.Command {
	var in api.RenameTestIn
	var undo bool
	cmd := &cobra.Command{
		Use:   "rename OLD NEW | --undo OLD_ID",
		Short: "Say that one test became another, which takes over its history",
		Long: `Give NEW the history, labels, notes and alarms of OLD, whose ID and name then lead to NEW.
Rules and entries stay with the old name, and do not cover the new one. Automations judge NEW by
the joined history. If the default branch runs OLD again, it is a test of its own again.`,
		Example: `  sickbay tests rename TestCart/adds TestBasket/adds --reason "The cart is now the basket"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if undo {
				return cobra.ExactArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			history := a.history(toRead).Client
			in.InSuite = a.inSuite(ctx)
			if undo {
				in.Test = args[0]
				in.Body.To = args[0]
			} else {
				if in.Test, err = a.testID(ctx, history, args[0]); err != nil {
					return err
				}
				if in.Body.To, err = a.testID(ctx, history, args[1]); err != nil {
					return err
				}
			}

			renamed, err := client.Call(ctx, history, api.RenameTest, in)
			if err != nil {
				return err
			}
			if undo {
				return a.say(renamed, renamed.Test.Name+" is a test of its own again")
			}
			return a.say(renamed, describeRename(args[0], renamed)...)
		},
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "make the former ID that is given a test of its own again")
	reasonFlag(cmd, &in.Body.Reason)
	return cmd
}

func describeRename(old string, renamed api.Renamed) []string {
	lines := []string{fmt.Sprintf("%s is now %s, ID %s", old, renamed.Test.Name, renamed.Test.ID)}
	for _, r := range renamed.RulesLeft {
		lines = append(lines, "stays with the old name: "+render.DescribeRule(r.Model()))
	}
	if len(renamed.RulesLeft) > 0 {
		lines = append(lines, "to quarantine the new one: sickbay quarantine create --test-id "+renamed.Test.ID)
	}
	return lines
}
