package render

import (
	"fmt"
	"io"
	"strconv"

	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/wording"
)

// Comparison writes each monitor's decisions, if they were asked for, and then the monitors' scores side by side.
func Comparison(w io.Writer, c backtest.Comparison) error {
	for _, m := range c.Monitors {
		if m.Decisions == nil {
			continue
		}
		if err := decisionsTable(m).Write(w); err != nil {
			return err
		}
		if _, err := fmt.Fprintln(w); err != nil {
			return err
		}
	}

	if err := scoresTable(c.Monitors).Write(w); err != nil {
		return err
	}

	runs := wording.Count(c.Runs, "trusted run", "trusted runs")
	_, err := fmt.Fprintf(w, "\nOver %s. Flakes and regressions are told apart by hindsight, from outcomes alone.\n", runs)
	return err
}

func decisionsTable(m backtest.MonitorScore) Table {
	return newTable(m.Decisions, "MONITOR\tRUN\tTEST\tPROJECT\tHINDSIGHT\tDECISION", func(d backtest.Ruling) []string {
		decision := "excused"
		if d.Objection != "" {
			decision = "blocked: " + d.Objection
		}
		return []string{m.Name, d.Run, d.Test, d.Project, string(d.Hindsight), decision}
	})
}

func scoresTable(monitors []backtest.MonitorScore) Table {
	const headings = "MONITOR\tFLAKY RED RUNS AVOIDED\tREGRESSION RUNS LET THROUGH\tTEST-DAYS"
	return newTable(monitors, headings, func(m backtest.MonitorScore) []string {
		return []string{m.Name, someOf(m.Avoided, m.Flaky), someOf(m.Leaked, m.Regressed), strconv.Itoa(m.TestDays)}
	})
}

// someOf returns a count beside its total and its percentage, as in "5 of 8 (62.5%)".
func someOf(some, all int) string {
	return fmt.Sprintf("%d of %d (%.1f%%)", some, all, 100*float64(some)/float64(max(all, 1)))
}
