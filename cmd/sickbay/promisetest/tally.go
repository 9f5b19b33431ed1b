package promisetest

import (
	"fmt"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

// A Tally counts outcomes for each runner. It is safe for concurrent use.
type Tally struct {
	mutex sync.Mutex
	rows  map[string]*tallyRow
}

type tallyRow struct {
	projects, findings int
	outcomes           map[Outcome]int
	took               time.Duration
}

// Add counts one project.
func (t *Tally) Add(runner Runner, outcome Outcome, took time.Duration) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.rows == nil {
		t.rows = map[string]*tallyRow{}
	}
	row := t.rows[runner.Name]
	if row == nil {
		row = &tallyRow{outcomes: map[Outcome]int{}}
		t.rows[runner.Name] = row
	}
	row.projects++
	row.outcomes[outcome]++
	row.took += took
	if outcome.IsFinding() {
		row.findings++
	}
}

// String returns a table with a row for each runner that ran.
func (t *Tally) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	columns := []Outcome{BothRed, Blocked, Excused, BothGreen, NeedlessBlock, FaultUnseen}

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "runner\tprojects")
	for _, outcome := range columns {
		fmt.Fprintf(table, "\t%s", outcome)
	}
	fmt.Fprintln(table, "\tfindings\ttime")
	for _, runner := range Runners {
		row := t.rows[runner.Name]
		if row == nil {
			continue
		}
		fmt.Fprintf(table, "%s\t%d", runner.Name, row.projects)
		for _, outcome := range columns {
			fmt.Fprintf(table, "\t%d", row.outcomes[outcome])
		}
		fmt.Fprintf(table, "\t%d\t%s\n", row.findings, row.took.Round(time.Second))
	}
	table.Flush()
	return text.String()
}
