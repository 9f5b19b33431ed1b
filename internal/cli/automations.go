package cli

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"

	"github.com/spf13/cobra"
)

// presetFlags turn automatic quarantine on and off.
type presetFlags struct {
	kind    string
	monitor health.Monitor
	rate    float64
	notify  []string
}

var presetOptions = []string{"rate", "least-executions", "most-failing", "branches", "except-branches", "notify"}

func (f *presetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kind, "auto-quarantine", "", "quarantine by itself, by this `MONITOR`: evidence, failure-rate, or off")
	flags.Float64Var(&f.rate, "rate", 5, "with failure-rate, mute tests that fail more than this `PERCENT` of attempts in 7 days")
	flags.IntVar(&f.monitor.LeastExecutions, "least-executions", 0, "with failure-rate, the fewest attempts that give a rate, `N` (default 10)")
	flags.IntVar(&f.monitor.MostFailing, "most-failing", 0, "with evidence, excuse nothing in a run where more than `N` tests fail (default 3)")
	flags.StringSliceVar(&f.monitor.Branches, "branches", nil, "read the runs of these `PATTERNS`, or with '*' of all branches (default the default branch)")
	flags.StringSliceVar(&f.monitor.ExceptBranches, "except-branches", nil, "but not the runs of these `PATTERNS`")
	flags.StringSliceVar(&f.notify, "notify", nil, "tell these `CHANNELS` of each automatic quarantine and release")
}

// automations returns a suite's as the flags change them, or nil if they do not. What they leave out stays as it is.
func (f *presetFlags) automations(ctx context.Context, cmd *cobra.Command, c *client.Client, in api.InSuite) ([]model.Automation, error) {
	changed := cmd.Flags().Changed
	if !changed("auto-quarantine") && !slices.ContainsFunc(presetOptions, changed) {
		return nil, nil
	}
	suite, err := client.Call(ctx, c, api.GetSuite, in)
	if err = cmp.Or(err, atLeastOne(cmd, "least-executions", "most-failing")); err != nil {
		return nil, err
	}
	others, kind := suite.Model().AutomationsBut(model.AutoQuarantine), health.MonitorKind(cmp.Or(map[string]string{"on": "evidence"}[f.kind], f.kind))
	switch current := suite.Model().Automation(model.AutoQuarantine); {
	case kind == "off":
		return others, refuseFlags(cmd, "automatic quarantine is being turned off", presetOptions...)
	case !changed("auto-quarantine") && current == nil:
		return nil, refuseFlags(cmd, "automatic quarantine is off; --auto-quarantine turns it on", presetOptions...)
	case !changed("auto-quarantine"):
		kind = current.Kind
	case kind != health.ByEvidence && kind != health.ByFailureRate:
		return nil, usage(cmd, "--auto-quarantine is evidence, failure-rate or off")
	}
	preset := suite.Model().PresetBy(kind)
	if preset.Kind != health.ByFailureRate && changed("rate") {
		return nil, usage(cmd, "--rate goes with --auto-quarantine failure-rate")
	}
	f.apply(&preset, changed)
	return append(others, preset), nil
}

func (f *presetFlags) apply(a *model.Automation, changed func(flag string) bool) {
	a.LeastExecutions, a.MostFailing = cmp.Or(f.monitor.LeastExecutions, a.LeastExecutions), cmp.Or(f.monitor.MostFailing, a.MostFailing)
	if changed("rate") {
		a.Alarm, a.Recover = &f.rate, nil
	}
	if changed("branches") {
		a.Branches = f.monitor.Branches
	}
	if changed("except-branches") {
		a.ExceptBranches = f.monitor.ExceptBranches
	}
	if changed("notify") {
		a.OnAlarm.Notify, a.OnRecover.Notify = f.notify, f.notify
	}
}

func (a *app) evaluateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "evaluate",
		Short: "Run the suite's automations now, and send their notices",
		Long: `Run each of the suite's monitors on its history, make and end automatic rules, and
send the deliveries that are due. A server does this by itself. With no server,
run it after recording, or on a schedule.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := client.Call(cmd.Context(), a.history(toRead).Client, api.Evaluate, a.inSuite(cmd.Context()))
			if err != nil {
				return err
			}
			return a.say(e, render.Evaluation(e)...)
		},
	}
}

func (a *app) alarmsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "alarms", Short: "List the tests that automations are alarmed at", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			alarms, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListAlarms, api.ListAlarmsIn{InSuite: a.inSuite(cmd.Context())}, 0)
			return showList(a, alarms, err, render.Alarms, "no automation was alarmed at any test when they were last evaluated")
		},
	}
}
