package csvhistory

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// columns are the names that the header must have, in any order.
var columns = []string{"run", "time", "commit", "branch", "test", "attempt", "outcome", "message"}

// A row is one line of the file.
type row struct {
	run, time, commit, branch, test, attempt, outcome, message string
}

// A table reads the rows of a file in any dialect.
type table struct {
	in      *csv.Reader
	hasTabs bool
	// positions holds the position of each of the columns, in their order.
	positions []int
	// width is the number of cells in the header, and leastWidth is how many a row must have.
	width, leastWidth int
}

// tabStandIn takes the place of each tab while a file is split into cells. Package csv would otherwise take the tabs
// around an empty cell for spaces after a separator.
const tabStandIn = '\x1f'

// openTable reads a file up to the end of its header.
func openTable(r io.Reader) (*table, error) {
	buffered := bufio.NewReaderSize(r, headSize)
	dialect, err := detectDialect(buffered)
	if err != nil {
		return nil, err
	}

	t := &table{hasTabs: dialect.separator == '\t'}
	var text io.Reader = buffered
	if dialect.endsLinesInCR {
		text = byteSwapper{source: text, from: '\r', to: '\n'}
	}
	if t.hasTabs {
		text = byteSwapper{source: text, from: '\t', to: tabStandIn}
		dialect.separator = tabStandIn
	}

	t.in = csv.NewReader(text)
	t.in.Comma = rune(dialect.separator)
	t.in.ReuseRecord = true
	t.in.TrimLeadingSpace = true
	t.in.FieldsPerRecord = -1   // A blank row may have any number.
	t.in.LazyQuotes = t.hasTabs // Databases quote nothing in a file with tabs.

	if dialect.hasSeparatorLine {
		if _, err := t.nextCells(); err != nil {
			return nil, err
		}
	}
	return t, t.readHeader()
}

func (t *table) readHeader() error {
	header, _ := t.nextCells() // A line that cannot be read lacks a column, and that message is of more help.
	t.width = len(header)

	for _, name := range columns {
		i := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
		if i < 0 {
			const lacking = "its first line has no column %q; a history in CSV has %s, divided by commas, semicolons or tabs"
			return fmt.Errorf(lacking, name, strings.Join(columns, ","))
		}
		t.positions = append(t.positions, i)

		// Spreadsheets may leave out the empty cells at the end of a row.
		if name != "message" {
			t.leastWidth = max(t.leastWidth, i+1)
		}
	}
	return nil
}

// nextCells returns the cells of the next row that is not blank.
func (t *table) nextCells() ([]string, error) {
	for {
		cells, err := t.in.Read()
		if err != nil || !areBlank(cells) {
			return cells, err
		}
	}
}

func areBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// line returns the number of the line on which the last row started.
func (t *table) line() int {
	line, _ := t.in.FieldPos(0)
	return line
}

// nextRow returns the next row that is not blank, or io.EOF.
func (t *table) nextRow() (row, error) {
	cells, err := t.nextCells()
	if err != nil {
		return row{}, err
	}
	if t.hasTabs {
		if err := t.restoreTabs(cells); err != nil {
			return row{}, fmt.Errorf("line %d: %w", t.line(), err)
		}
	}

	hasSurplus := len(cells) > t.width && !areBlank(cells[t.width:])
	if hasSurplus || len(cells) < t.leastWidth {
		const misfit = "line %d has %d cells, and the header has %d; use one separator, and quote any cell that holds it"
		return row{}, fmt.Errorf(misfit, t.line(), len(cells), t.width)
	}

	var r row
	for i, field := range []*string{&r.run, &r.time, &r.commit, &r.branch, &r.test, &r.attempt, &r.outcome, &r.message} {
		if position := t.positions[i]; position < len(cells) {
			*field = cells[position]
		}
	}
	r.tidy()
	return r, nil
}

// restoreTabs puts back the tabs within quoted cells. It refuses a cell that has taken in the rows after it.
func (t *table) restoreTabs(cells []string) error {
	for i, cell := range cells {
		if strings.IndexByte(cell, tabStandIn) < 0 {
			continue
		}
		cells[i] = strings.ReplaceAll(cell, string(tabStandIn), "\t")
		for line := range strings.Lines(cells[i]) {
			looksLikeRow := strings.Count(strings.TrimLeft(line, "\t"), "\t") >= t.leastWidth-1
			if looksLikeRow {
				return errors.New("a cell starts with a quote that it does not close; quote the cell, and double its own quotes")
			}
		}
	}
	return nil
}

// tidy takes out what a program has added to the values of a row.
func (r *row) tidy() {
	// A name may end in a space of its own. It is padding only where the time has some too.
	if strings.HasSuffix(r.time, " ") {
		r.test = strings.TrimRight(r.test, " ")
	}
	r.run = strings.TrimSpace(r.run)
	r.time = strings.TrimSpace(r.time)
	r.commit = emptyIfNull(strings.TrimSpace(r.commit))
	r.branch = emptyIfNull(strings.TrimSpace(r.branch))
	r.attempt = emptyIfNull(strings.TrimSpace(r.attempt))
	r.outcome = strings.TrimSpace(r.outcome)
	r.message = emptyIfNull(r.message)
}

// emptyIfNull returns a cell, or "" if it is a database's word for no value.
func emptyIfNull(cell string) string {
	if cell == "NULL" || cell == `\N` {
		return ""
	}
	return cell
}
