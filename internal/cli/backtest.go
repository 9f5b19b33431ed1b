package cli

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/model"
	"sickbay/internal/report/csvhistory"

	"github.com/spf13/cobra"
)

func (a *app) backtestCommand() *cobra.Command {
	var trials api.Trials
	var file, settingsFile string
	cmd := &cobra.Command{
		Use:   "backtest [--history FILE]",
		Short: "Compare ways of excusing failures on your own history",
		Long: `Replay the suite's trusted runs, or a history in CSV, through the usual monitors and
the suite's own automations, with no look ahead. Show how many red builds each would
have avoided, how many runs with a regression it would have let through, and for how
long it would have held tests.`,
		Example: "  sickbay backtest\n  sickbay backtest --history old-ci.csv.gz --settings sickbay-suite.json --decisions",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("settings") {
				settings, err := a.readSettings(settingsFile)
				if trials.Automations = append([]api.Automation{}, settings.Automations...); err != nil {
					return err
				}
			}
			automations, err := trials.Check()
			if err != nil {
				return usage(cmd, "%v", err)
			}
			var c backtest.Comparison
			if cmd.Flags().Changed("history") {
				c, err = a.replayFile(file, trials.Options, automations)
			} else {
				c, err = client.Call(cmd.Context(), a.history(toRead).Client, api.Backtest, api.BacktestIn{InSuite: a.inSuite(cmd.Context()), Body: trials})
			}
			if err != nil {
				return err
			} else if a.json {
				return render.JSON(a.Stdout, c)
			}
			return render.Comparison(a.Stdout, c)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "history", "", "replay this CSV `FILE`, whose runs count as trusted runs of the default branch")
	flags.StringVar(&settingsFile, "settings", "", "try the automations in this `FILE`, in place of the suite's")
	flags.IntVar(&trials.MostFailing, "most-failing", 3, "the evidence monitor excuses nothing in a run where more than `N` tests fail")
	flags.Float64SliceVar(&trials.RatePercents, "rate", []float64{1, 5}, "the `PERCENT`s at which to try muting by failure rate")
	flags.IntVar(&trials.LeastExecutions, "least-executions", 10, "a failure rate needs `N` attempts in its 7 days")
	flags.BoolVar(&trials.Decisions, "decisions", false, "list each monitor's decision on each failure")
	return cmd
}

func (a *app) replayFile(file string, options backtest.Options, automations []model.Automation) (c backtest.Comparison, _ error) {
	text, err := a.openText(file)
	if err != nil {
		return c, fmt.Errorf("%s: %w", file, err)
	}
	var h backtest.History
	for run, err := range csvhistory.Read(text, "") {
		if err != nil {
			return c, fmt.Errorf("%s: %w", file, err)
		}
		h.Add(run)
	}
	for i := range automations { // all runs count as the default branch's, whatever that is called
		automations[i].Branches, automations[i].ExceptBranches = nil, nil
	}
	return h.Compare(options, model.BacktestCandidates(automations)...), nil
}
