package historyfile

import (
	"io"
	"slices"

	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/model"
	"sickbay/internal/report/csvhistory"
)

// Backtest replays a history in CSV through the usual monitors and some automations. It stores nothing.
func Backtest(csv io.Reader, options backtest.Options, automations []model.Automation) (backtest.Comparison, error) {
	var history backtest.History
	for run, err := range csvhistory.Read(csv, "") {
		if err != nil {
			return backtest.Comparison{}, err
		}
		history.Add(run)
	}

	// All runs count as the default branch's, whatever that is called.
	automations = slices.Clone(automations)
	for i := range automations {
		automations[i].Branches = nil
		automations[i].ExceptBranches = nil
	}
	return history.Compare(options, model.BacktestCandidates(automations)...), nil
}
