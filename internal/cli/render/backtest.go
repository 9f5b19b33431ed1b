package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/wording"
)

// Comparison writes any decisions, and then the monitors side by side.
func Comparison(w io.Writer, c backtest.Comparison) error {
	for _, m := range c.Monitors {
		if m.Decisions == nil {
			continue
		}
		err := newTable(m.Decisions, "MONITOR\tRUN\tTEST\tPROJECT\tHINDSIGHT\tDECISION", func(d backtest.Ruling) []string {
			return []string{m.Name, d.Run, d.Test, d.Project, string(d.Hindsight), cmp.Or(wording.IfSo(d.Objection != "", "blocked: "+d.Objection), "excused")}
		}).Write(w)
		if _, endErr := fmt.Fprintln(w); cmp.Or(err, endErr) != nil {
			return cmp.Or(err, endErr)
		}
	}
	share := func(some, all int) string {
		return fmt.Sprintf("%d of %d (%.1f%%)", some, all, 100*float64(some)/float64(max(all, 1)))
	}
	err := newTable(c.Monitors, "MONITOR\tFLAKY RED RUNS AVOIDED\tREGRESSION RUNS LET THROUGH\tTEST-DAYS", func(m backtest.MonitorScore) []string {
		return []string{m.Name, share(m.Avoided, m.Flaky), share(m.Leaked, m.Regressed), strconv.Itoa(m.TestDays)}
	}).Write(w)
	_, endErr := fmt.Fprintf(w, "\nOver %s. Flakes and regressions are told apart by hindsight, from outcomes alone.\n", wording.Count(c.Runs, "trusted run", "trusted runs"))
	return cmp.Or(err, endErr)
}
