package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"sickbay/internal/core/wording"
)

// A Table is rows of cells. The first row holds the headings.
type Table [][]string

// newTable returns a table with a row for each item. The headings have tabs between them.
func newTable[T any](items []T, headings string, row func(T) []string) Table {
	table := Table{strings.Split(headings, "\t")}
	for _, item := range items {
		table = append(table, row(item))
	}
	return table
}

// Write writes the table in columns, without those that are empty throughout.
func (t Table) Write(w io.Writer) error {
	const gap = 2
	out := bufio.NewWriter(w)
	columns := tabwriter.NewWriter(out, 0, 0, gap, ' ', 0)

	used := t.usedColumns()
	for _, row := range t {
		if _, err := io.WriteString(columns, tableLine(row, used)); err != nil {
			return err
		}
	}

	if err := columns.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// usedColumns says of each column whether it has anything under its heading.
func (t Table) usedColumns() []bool {
	used := make([]bool, len(t[0]))
	for _, row := range t[1:] {
		for i, cell := range row {
			if cell != "" {
				used[i] = true
			}
		}
	}
	return used
}

// tableLine returns a row's cells in the used columns, with tabs between them.
func tableLine(row []string, used []bool) string {
	var cells []string
	for i, cell := range row {
		if used[i] {
			cells = append(cells, strings.ReplaceAll(wording.Line(cell), "\t", " "))
		}
	}

	line := strings.Join(cells, "\t")
	// A line that starts with two colons is a command to GitHub Actions.
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = `\` + line
	}
	return line + "\n"
}

// when returns a time to the minute, in UTC, or "" for the zero time.
func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04Z")
}

// brief returns as much of a text's first line as suits a cell.
func brief(text string) string {
	const mostCharacters = 80
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > mostCharacters {
		return string(runes[:mostCharacters-1]) + "…"
	}
	return line
}

// percent returns a share of 1 as a percentage.
func percent(share float64) string {
	return fmt.Sprintf("%.1f%%", 100*share)
}

// shortCommit returns enough of a commit's hash to tell it from others.
func shortCommit(commit string) string {
	return fmt.Sprintf("%.9s", commit)
}

// roundedSeconds returns a number of seconds as a length of time, such as 1m15s.
func roundedSeconds(seconds float64, precision time.Duration) string {
	return time.Duration(seconds * float64(time.Second)).Round(precision).String()
}
