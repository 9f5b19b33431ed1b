// Package csvhistory reads a history in CSV, which has a row for each attempt of a test.
// docs/reference/history.md gives the form.
package csvhistory

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"sickbay/internal/core/gate"
)

// columns are the names that the first line must have, in any order.
var columns = []string{"run", "time", "commit", "branch", "test", "attempt", "outcome", "message"}

// A row is one line of the file.
type row struct {
	run, time, commit, branch, test, attempt, outcome, message string
}

// Read yields the runs of a file, and stops at the first error. Runs that name no branch get the given one.
func Read(r io.Reader, branch string) iter.Seq2[*gate.RecordedPart, error] {
	return func(yield func(*gate.RecordedPart, error) bool) {
		if err := readRuns(r, branch, yield); err != nil {
			yield(nil, err)
		}
	}
}

// readRuns yields each run once its last row has been read.
func readRuns(r io.Reader, branch string, yield func(*gate.RecordedPart, error) bool) error {
	in := csv.NewReader(r)
	in.ReuseRecord = true
	positions, err := readHeader(in)
	if err != nil {
		return err
	}

	h := newHistory(branch)
	for {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}

		next := newRow(cells, positions)
		startsAnotherRun := h.current != nil && next.run != h.current.name
		if startsAnotherRun && !yield(h.finishRun(), nil) {
			return nil
		}
		if err := h.add(next); err != nil {
			line, _ := in.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, err)
		}
	}

	if h.current != nil {
		yield(h.finishRun(), nil)
	}
	return nil
}

// readHeader returns the position of each of the columns, in their order.
func readHeader(in *csv.Reader) ([]int, error) {
	header, _ := in.Read() // A line that cannot be read lacks a column, and that message is of more help.

	var positions []int
	for _, name := range columns {
		i := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
		if i < 0 {
			return nil, fmt.Errorf("its first line has no column %q; a history in CSV has %s, with commas between them",
				name, strings.Join(columns, ","))
		}
		positions = append(positions, i)
	}
	return positions, nil
}

func newRow(cells []string, positions []int) row {
	var r row
	for i, field := range []*string{&r.run, &r.time, &r.commit, &r.branch, &r.test, &r.attempt, &r.outcome, &r.message} {
		*field = cells[positions[i]]
	}
	return r
}
