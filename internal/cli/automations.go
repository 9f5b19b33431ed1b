package cli

import (
	"context"
	"slices"

	"sickbay/internal/client"
	"sickbay/internal/detect"
	"sickbay/internal/render"
	"sickbay/internal/wire"

	"github.com/spf13/cobra"
)

// presetFlags turn automatic quarantine on and off.
type presetFlags struct {
	kind    string
	monitor detect.Monitor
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

// automations returns a suite's as the flags change them, or nil if they do not.
func (f *presetFlags) automations(ctx context.Context, cmd *cobra.Command, c *client.Client, in wire.InSuite) ([]wire.Automation, error) {
	kind := detect.Kind(f.kind)
	switch {
	case !cmd.Flags().Changed("auto-quarantine"):
		return nil, refuseFlags(cmd, "--auto-quarantine is not given", presetOptions...)
	case kind == "on":
		kind = detect.ByEvidence
	case kind != "off" && kind != detect.ByEvidence && kind != detect.ByFailureRate:
		return nil, usage(cmd, "--auto-quarantine is evidence, failure-rate or off")
	}
	if kind != detect.ByFailureRate && cmd.Flags().Changed("rate") {
		return nil, usage(cmd, "--rate goes with --auto-quarantine failure-rate")
	}
	suite, err := client.Call(ctx, c, wire.GetSuite, in)
	others := slices.DeleteFunc(suite.Settings().Automations, func(a wire.Automation) bool { return a.Name == wire.AutoQuarantine })
	if kind == "off" {
		return others, err
	}
	f.monitor.Kind, f.monitor.Alarm = kind, given(cmd, "rate", f.rate)
	preset := wire.Preset(f.monitor)
	preset.OnAlarm.Notify, preset.OnRecover.Notify = f.notify, f.notify
	return append(others, preset), err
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
			e, err := client.Call(cmd.Context(), a.history(toRead).Client, wire.Evaluate, a.inSuite(cmd.Context()))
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
			alarms, err := client.List(cmd.Context(), a.history(toRead).Client, wire.ListAlarms, wire.ListAlarmsIn{InSuite: a.inSuite(cmd.Context())}, 0)
			return showList(a, alarms, err, render.Alarms, "no automation was alarmed at any test when they were last evaluated")
		},
	}
}
