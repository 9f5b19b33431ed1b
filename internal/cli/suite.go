package cli

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"

	"sickbay/internal/client"
	"sickbay/internal/render"
	"sickbay/internal/wire"

	"github.com/spf13/cobra"
)

func (a *app) suiteCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List the suites and their settings", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			suites, err := client.List(cmd.Context(), a.history(toRead).Client, wire.ListSuites, wire.Paging{}, 0)
			return showList(a, suites, err, render.Suites, "there is no suite yet; recording a run makes one")
		},
	}
	show := &cobra.Command{
		Use: "show", Short: "Show the suite's settings", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.showSuite(client.Call(cmd.Context(), a.history(toRead).Client, wire.GetSuite, a.inSuite(cmd.Context())))
		},
	}
	return group("suite", "Show and change a suite's settings, and read the audit log", `  sickbay suite set --retention-days 180
  sickbay suite audit`, list, show, a.setSuiteCommand(), a.trustCommand(), a.auditCommand())
}

func (a *app) showSuite(s wire.Suite, err error) error {
	if err != nil {
		return err
	} else if a.json {
		return render.JSON(a.Stdout, s)
	}
	return render.Suites([]wire.Suite{s}).Write(a.Stdout)
}

// given returns a flag's value if it was given, and else nil.
func given[T any](cmd *cobra.Command, name string, value T) *T {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return &value
}

func (a *app) setSuiteCommand() *cobra.Command {
	var in wire.UpdateSuiteIn
	var s wire.Suite
	var states []string
	cmd := &cobra.Command{
		Use:     "set",
		Short:   "Change the suite's settings",
		Example: "  sickbay suite set --states muted\n  sickbay suite set --public-snapshot --default-branch trunk",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, c, edit := cmd.Context(), a.history(toWrite).Client, &in.Body
			in.InSuite, edit.DefaultBranch = a.inSuite(ctx), given(cmd, "default-branch", s.DefaultBranch)
			edit.RetentionDays, edit.PublicSnapshot = given(cmd, "retention-days", s.RetentionDays), given(cmd, "public-snapshot", s.PublicSnapshot)
			if cmd.Flags().Changed("states") {
				edit.States = []wire.State{}
			}
			for _, state := range states {
				if state != "none" {
					edit.States = append(edit.States, wire.State(strings.TrimSpace(state)))
				}
			}
			suite, err := client.Call(ctx, c, wire.UpdateSuite, in)
			if wire.StatusOf(err) == http.StatusConflict {
				if edit.Confirm = a.confirm(err.Error()); !edit.Confirm {
					return fmt.Errorf("nothing was changed: %w, which --yes does", err)
				}
				suite, err = client.Call(ctx, c, wire.UpdateSuite, in)
			}
			return a.showSuite(suite, err)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&states, "states", nil, "the `STATES` that stored rules may give: muted, skipped, both with a comma, or none")
	flags.IntVar(&s.RetentionDays, "retention-days", 0, "keep runs for `N` days after they are recorded, or with 0 for ever")
	flags.BoolVar(&s.PublicSnapshot, "public-snapshot", false, "let anyone read the rules in force, as a fork's pull request must; =false undoes it")
	flags.StringVar(&s.DefaultBranch, "default-branch", "", "the `BRANCH` that others are compared with")
	flags.BoolVar(&in.Body.Confirm, "yes", false, "turn states off without asking, which ends their rules for good")
	reasonFlag(cmd, &in.Body.Reason)
	cmd.MarkFlagsOneRequired("states", "retention-days", "public-snapshot", "default-branch")
	return cmd
}

// confirm asks a person, if there is one.
func (a *app) confirm(consequence string) bool {
	if !isTerminal(a.Stdin) {
		return false
	}
	_, _ = fmt.Fprintf(a.Stderr, "sickbay: %s. Go on? [y/N] ", render.Line(consequence))
	answer, _ := bufio.NewReader(a.Stdin).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

func (a *app) auditCommand() *cobra.Command {
	var all bool
	var limit uint
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List who changed what, when and why, newest first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var in wire.ListAuditIn
			if !all {
				in.Suite = a.suiteID(cmd.Context())
			}
			events, err := client.List(cmd.Context(), a.history(toRead).Client, wire.ListAudit, in, int(limit))
			return showList(a, events, err, render.Events, "nothing has been changed")
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the changes to all suites, and to tokens")
	limitFlag(cmd, &limit, 100)
	return cmd
}
