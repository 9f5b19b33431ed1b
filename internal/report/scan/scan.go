// Package scan streams the three syntaxes that reports come in: XML, JSON and
// lines of text. It is lenient about bytes, strict about structure, and holds
// every reader to the same limits.
package scan

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"sickbay/internal/core/result"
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

// A Text gathers a message of any length and keeps its start and its end,
// where runners put what matters. The zero value is empty.
type Text struct {
	kept    []byte
	dropped bool
}

// Add appends to the message.
func (t *Text) Add(s string) {
	t.kept = append(t.kept, s...)
	if len(t.kept) > 2*MaxText { // let it grow a little, so that adding stays linear
		t.shorten()
	}
}

func (t *Text) shorten() {
	t.kept = append(t.kept[:MaxText/2], t.kept[len(t.kept)-MaxText/2:]...)
	t.dropped = true
}

// String returns the message as plain, valid UTF-8, without blank space around it.
func (t *Text) String() string {
	if len(t.kept) > MaxText {
		t.shorten()
	}
	s := string(t.kept)
	if t.dropped {
		s = strings.ToValidUTF8(s[:MaxText/2], "") + "\n[…]\n" + strings.ToValidUTF8(s[MaxText/2:], "")
	}
	return strings.TrimSpace(result.Plain(valid(s)))
}

// A SharedText is a Text that several streams can write to at once.
type SharedText struct {
	mu   sync.Mutex
	text Text
}

func (s *SharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text.Add(string(p))
	return len(p), nil
}

// String returns the message, once the writers are done.
func (s *SharedText) String() string { return s.text.String() }

// Clip returns a message within the limit of MaxText.
func Clip(s string) string {
	var t Text
	t.Add(s)
	return t.String()
}

func valid(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// Seconds reads a duration such as "1.5", "1,234.56" or "0,288". A lone comma
// is taken for a decimal mark. What it cannot read is 0, since a bad duration
// must not change a verdict.
func Seconds(s string) time.Duration {
	if commas := strings.Count(s, ","); commas == 1 && !strings.Contains(s, ".") {
		s = strings.Replace(s, ",", ".", 1)
	} else if commas > 0 {
		s = strings.ReplaceAll(s, ",", "")
	}
	n, _ := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return Duration(n, time.Second)
}

// Duration returns n units, or 0 if that is no possible duration.
func Duration(n float64, unit time.Duration) time.Duration {
	if ns := math.Round(n * float64(unit)); ns > 0 && ns < math.MaxInt64 {
		return time.Duration(ns)
	}
	return 0
}

// Count reads a counter or a line number. What it cannot read is 0.
func Count(s string) int32 {
	if s == "" {
		return 0
	}
	n, _ := strconv.ParseInt(strings.TrimSpace(s), 10, 32)
	return int32(max(n, 0))
}
