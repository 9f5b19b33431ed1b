package cli

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"

	"github.com/spf13/cobra"
)

func (a *app) suiteCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List the suites and their settings", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			suites, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListSuites, api.Paging{}, 0)
			return showList(a, suites, err, render.Suites, "there is no suite yet; recording a run makes one")
		},
	}
	show := &cobra.Command{
		Use: "show", Short: "Show the suite's settings", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.showSuite(client.Call(cmd.Context(), a.history(toRead).Client, api.GetSuite, a.inSuite(cmd.Context())))
		},
	}
	return group("suite", "Show and change a suite's settings and automations, and read their logs", `  sickbay suite set --auto-quarantine evidence
  sickbay suite audit`, list, show, a.setSuiteCommand(), a.exportSettingsCommand(), a.applySettingsCommand(), a.trustCommand(), a.memberCommand(), a.auditCommand(),
		a.evaluateCommand(), a.alarmsCommand(), a.channelCommand(), a.deliveriesCommand(), a.scorecardCommand(), a.planCommand())
}

func (a *app) showSuite(s api.Suite, err error) error {
	if err != nil {
		return err
	} else if a.json {
		return render.JSON(a.Stdout, s)
	}
	return render.Suites([]api.Suite{s}).Write(a.Stdout)
}

// given returns a flag's value if it was given, and else nil.
func given[T any](cmd *cobra.Command, name string, value T) *T {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return &value
}

func (a *app) setSuiteCommand() *cobra.Command {
	var edit api.SuiteEdit
	var s model.Suite
	var states []string
	var preset presetFlags
	cmd := &cobra.Command{
		Use:   "set",
		Short: "Change the suite's settings",
		Example: `  sickbay suite set --auto-quarantine evidence --notify team --remind team
  sickbay suite set --auto-quarantine failure-rate --rate 2 --branches '*' --except-branches 'wip/*'
  sickbay suite set --states muted --public-snapshot --default-branch trunk`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, c := cmd.Context(), a.history(toWrite).Client
			edit.DefaultBranch, edit.Reminders = given(cmd, "default-branch", s.DefaultBranch), api.IfAny(given(cmd, "remind", s.Reminders), api.RemindersOf)
			edit.RetentionDays, edit.PublicSnapshot = given(cmd, "retention-days", s.RetentionDays), given(cmd, "public-snapshot", s.PublicSnapshot)
			if cmd.Flags().Changed("states") {
				edit.States = []model.State{}
			}
			for _, state := range states {
				if state != "none" {
					edit.States = append(edit.States, model.State(strings.TrimSpace(state)))
				}
			}
			automations, err := preset.automations(ctx, cmd, c, a.inSuite(ctx))
			if err != nil {
				return err
			}
			edit.Automations = api.Each(automations, api.AutomationOf)
			return a.updateSuite(ctx, c, edit)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&states, "states", nil, "the `STATES` that stored rules may give: muted, skipped, both with a comma, or none")
	flags.IntVar(&s.RetentionDays, "retention-days", 0, "keep runs for `N` days after they are recorded, or with 0 for ever")
	flags.BoolVar(&s.PublicSnapshot, "public-snapshot", false, "let anyone read the rules in force, as a fork's pull request must; =false undoes it")
	flags.StringVar(&s.DefaultBranch, "default-branch", "", "the `BRANCH` that others are compared with")
	flags.StringSliceVar(&s.Reminders.Notify, "remind", nil, "tell these `CHANNELS` three days before a rule or entry expires; '' undoes it")
	preset.add(cmd)
	editFlags(cmd, &edit)
	cmd.MarkFlagsOneRequired(append([]string{"states", "retention-days", "public-snapshot", "default-branch", "remind", "auto-quarantine"}, presetOptions...)...)
	return cmd
}

func editFlags(cmd *cobra.Command, edit *api.SuiteEdit) {
	cmd.Flags().BoolVar(&edit.Confirm, "yes", false, "turn states off without asking, which ends their rules for good")
	reasonFlag(cmd, &edit.Reason)
}

func (a *app) updateSuite(ctx context.Context, c *client.Client, edit api.SuiteEdit) error {
	in := api.UpdateSuiteIn{InSuite: a.inSuite(ctx), Body: edit}
	suite, err := client.Call(ctx, c, api.UpdateSuite, in)
	if api.StatusOf(err) == http.StatusConflict {
		if in.Body.Confirm = a.confirm(err.Error()); !in.Body.Confirm {
			return fmt.Errorf("nothing was changed: %w, which --yes does", err)
		}
		suite, err = client.Call(ctx, c, api.UpdateSuite, in)
	}
	if err == nil && !c.Remote && (len(edit.Automations) > 0 || edit.Reminders != nil && len(edit.Reminders.Notify) > 0) {
		a.notify(`with no server, automations act when you run "sickbay suite evaluate"`)
	}
	return a.showSuite(suite, err)
}

// confirm asks a person, if there is one.
func (a *app) confirm(consequence string) bool {
	if !isTerminal(a.Stdin) {
		return false
	}
	_, _ = fmt.Fprintf(a.Stderr, "sickbay: %s. Go on? [y/N] ", wording.Line(consequence))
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
			var in api.ListAuditIn
			if !all {
				in.Suite = a.suiteID(cmd.Context())
			}
			events, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListAudit, in, int(limit))
			return showList(a, events, err, render.Events, "nothing has been changed")
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the changes to all suites, and to tokens")
	limitFlag(cmd, &limit, 100)
	return cmd
}
