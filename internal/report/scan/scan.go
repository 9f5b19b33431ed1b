// Package scan streams the three syntaxes that reports come in: XML, JSON and
// lines of text. It is lenient about bytes, strict about structure, and holds
// every reader to the same limits.
package scan

import (
	"errors"
	"fmt"
)

// Limits on one report. docs/reference/reports.md states them.
const (
	MaxBytes = 2 << 30   // of the whole report
	MaxToken = 64 << 20  // of one XML tag, JSON value held at once, or line
	MaxDepth = 200       // of elements, objects, arrays or subtests
	MaxTests = 5_000_000 // results and errors, which are all held in memory
	MaxText  = 64 << 10  // of one message; the middle of a longer one is dropped
)

// MaxRetries bounds the attempts that a mere counter can make a reader allocate.
const MaxRetries = 100

// Reasons to refuse a report.
var (
	ErrForeign   = errors.New("it is not a test report in a format that sickbay reads")
	ErrTruncated = errors.New("it is cut short; the runner was probably stopped while writing it")
	ErrTooLarge  = fmt.Errorf("it is larger than the limit of %d GiB; split the run into shards", MaxBytes>>30)
	ErrTooLong   = fmt.Errorf("one tag, value or line is longer than the limit of %d MiB", MaxToken>>20)
	ErrTooDeep   = fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	ErrTooMany   = fmt.Errorf("it holds more than the limit of %d tests; split the run into shards", MaxTests)
	ErrTrailing  = errors.New("more follows the end of the document; give each report its own file, with no other output in it")
)
