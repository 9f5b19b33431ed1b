package cli

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/backtest"
	"sickbay/internal/client"
	"sickbay/internal/csvhistory"
	"sickbay/internal/gate"
	"sickbay/internal/render"
	"sickbay/internal/wire"

	"github.com/spf13/cobra"
)

func (a *app) backtestCommand() *cobra.Command {
	var o backtest.Options
	var file string
	cmd := &cobra.Command{
		Use:   "backtest [--history FILE]",
		Short: "Compare ways of excusing failures on your own history",
		Long: `Replay the suite's trusted runs, or a history in CSV, through each monitor with no
look ahead. Show how many red builds it would have avoided, how many runs with a
regression it would have let through, and for how long it would have held tests.`,
		Example: "  sickbay backtest\n  sickbay backtest --history old-ci.csv.gz --rate 2 --decisions",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if slices.ContainsFunc(o.RatePercents, func(p float64) bool { return !(0 <= p && p < 100) }) {
				return usage(cmd, "--rate is a percentage, from 0 to under 100")
			}
			var h backtest.History
			if cmd.Flags().Changed("history") {
				err = a.replayFile(&h, file)
			} else {
				err = a.replaySuite(cmd.Context(), &h)
			}
			if err != nil {
				return err
			}
			c := h.Compare(o)
			if a.json {
				return render.JSON(a.Stdout, c)
			}
			return render.Comparison(a.Stdout, c)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "history", "", "replay this CSV `FILE`, whose runs count as trusted runs of the default branch")
	flags.IntVar(&o.MostFailing, "most-failing", 3, "the evidence monitor excuses nothing in a run where more than `N` tests fail")
	flags.Float64SliceVar(&o.RatePercents, "rate", []float64{1, 5}, "the `PERCENT`s at which to try muting by failure rate")
	flags.IntVar(&o.LeastExecutions, "least-executions", 1, "a failure rate needs `N` executions in its 7 days")
	flags.BoolVar(&o.Decisions, "decisions", false, "list each monitor's decision on each failure")
	return cmd
}

func (a *app) replayFile(h *backtest.History, file string) error {
	text, err := a.openText(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for run, err := range csvhistory.Read(text, "") {
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		h.Add("", run)
	}
	return nil
}

func (a *app) replaySuite(ctx context.Context, h *backtest.History) error {
	c, in := a.history(toRead).Client, a.inSuite(ctx)
	suite, err := client.Call(ctx, c, wire.GetSuite, in)
	if err != nil {
		return err
	}
	runs, err := client.List(ctx, c, wire.ListRuns, wire.ListRunsIn{InSuite: in}, 0)
	for _, run := range slices.Backward(runs) {
		var parts []*gate.Evidence
		for _, head := range run.Parts {
			if !run.Trusted || err != nil {
				break
			}
			var p *wire.Part
			if p, err = client.Call(ctx, c, wire.GetPart, wire.PartIn{InSuite: in, ID: head.ID}); err == nil {
				parts = append(parts, p.Evidence())
			}
		}
		if parts != nil {
			h.Add(suite.Trunk(), parts...)
		}
	}
	return err
}
