package render

import (
	"bufio"
	"io"
	"strings"
	"text/tabwriter"

	"sickbay/internal/core/wording"
)

// A Table is rows of cells. The first holds the headings.
type Table [][]string

// newTable returns a table with a row for each item. Headings have tabs between them.
func newTable[T any](items []T, headings string, row func(T) []string) Table {
	table := Table{strings.Split(headings, "\t")}
	for _, item := range items {
		table = append(table, row(item))
	}
	return table
}

// Write writes the table in columns, without those that are empty throughout.
func (t Table) Write(w io.Writer) error {
	used := make([]bool, len(t[0]))
	for _, row := range t[1:] {
		for i, cell := range row {
			used[i] = used[i] || cell != ""
		}
	}
	out := bufio.NewWriter(w)
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range t {
		var cells []string
		for i, cell := range row {
			if used[i] {
				cells = append(cells, strings.ReplaceAll(wording.Line(cell), "\t", " "))
			}
		}
		// A line that starts with two colons is a command to GitHub Actions.
		line := strings.Join(cells, "\t")
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = `\` + line
		}
		_, _ = io.WriteString(columns, line+"\n") // Flush has the error
	}
	_ = columns.Flush()
	return out.Flush()
}
