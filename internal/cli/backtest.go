package cli

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/job/historyfile"

	"github.com/spf13/cobra"
)

type backtestFlags struct {
	trials            api.Trials
	history, settings string
}

func (a *app) backtestCommand() *cobra.Command {
	var f backtestFlags
	cmd := &cobra.Command{
		Use:   "backtest [--history FILE]",
		Short: "Compare ways of excusing failures on your own history",
		Long: `Replay the suite's trusted runs, or a history in CSV, through the usual monitors and
the suite's own automations, with no look ahead. Show how many red builds each would
have avoided, how many runs with a regression it would have let through, and for how
long it would have held tests.`,
		Example: "  sickbay backtest\n  sickbay backtest --history old-ci.csv.gz --settings sickbay-suite.json --decisions",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			comparison, err := f.compare(a, cmd)
			if err != nil {
				return err
			}
			if a.json {
				return render.JSON(a.Stdout, comparison)
			}
			return render.Comparison(a.Stdout, comparison)
		},
	}

	flags := cmd.Flags()
	flags.StringVar(&f.history, "history", "", "replay this CSV `FILE`, whose runs count as trusted runs of the default branch")
	flags.StringVar(&f.settings, "settings", "", "try the automations in this `FILE`, in place of the suite's")
	flags.IntVar(&f.trials.MostFailing, "most-failing", 3,
		"the evidence monitor excuses nothing in a run where more than `N` tests fail")
	flags.Float64SliceVar(&f.trials.RatePercents, "rate", []float64{1, 5},
		"the `PERCENT`s at which to try muting by failure rate")
	flags.IntVar(&f.trials.LeastExecutions, "least-executions", 10, "a failure rate needs `N` attempts in its 7 days")
	flags.BoolVar(&f.trials.Decisions, "decisions", false, "list each monitor's decision on each failure")
	return cmd
}

// compare has the history replay the suite's runs, or replays here the file that --history names.
func (f backtestFlags) compare(a *app, cmd *cobra.Command) (backtest.Comparison, error) {
	trials := f.trials
	if cmd.Flags().Changed("settings") {
		settings, err := a.readSettings(f.settings)
		if err != nil {
			return backtest.Comparison{}, err
		}
		trials.Automations = append([]api.Automation{}, settings.Automations...) // nil would mean the suite's own
	}
	automations, err := trials.Check()
	if err != nil {
		return backtest.Comparison{}, usage(cmd, "%v", err)
	}

	if !cmd.Flags().Changed("history") {
		in := api.BacktestIn{InSuite: a.inSuite(cmd.Context()), Body: trials}
		return client.Call(cmd.Context(), a.history(toRead).Client, api.Backtest, in)
	}

	csv, err := a.openText(f.history)
	if err != nil {
		return backtest.Comparison{}, fmt.Errorf("%s: %w", f.history, err)
	}
	comparison, err := historyfile.Backtest(csv, trials.Options, automations)
	if err != nil {
		return backtest.Comparison{}, fmt.Errorf("%s: %w", f.history, err)
	}
	return comparison, nil
}
