// Package csvhistory reads a history in CSV, which has a row for each attempt of a test.
// docs/reference/history.md gives the form.
package csvhistory

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"sickbay/internal/core/gate"
)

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
	in, err := openTable(r)
	if err != nil {
		return err
	}

	h := newHistory(branch)
	for {
		next, err := in.nextRow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}

		startsAnotherRun := h.current != nil && next.run != h.current.name
		if startsAnotherRun && !yield(h.finishRun(), nil) {
			return nil
		}
		if err := h.add(next); err != nil {
			return fmt.Errorf("line %d: %w", in.line(), err)
		}
	}

	if h.current != nil {
		yield(h.finishRun(), nil)
	}
	return nil
}
