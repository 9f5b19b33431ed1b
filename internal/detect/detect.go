// Package detect tells flaky failures from history. Each monitor is fed runs in
// the order of their starts, and says what it would excuse. It does no I/O.
package detect

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"sickbay/internal/result"
)

// A Run is one, as monitors see it.
type Run struct {
	// Build is the key that it shares with the other variants of its CI run.
	Build, Variant, Commit string
	Started                time.Time
	OnDefaultBranch        bool
	// Passed holds the tests that passed at once.
	Passed   []Test
	Failures []Failure
}

// A Test is one in one project. They are numbered densely, from 0.
type Test int32

// A Failure is a test whose first attempt failed.
type Failure struct {
	Test      Test
	Signature string
	// Hard means that no retry passed.
	Hard bool
}

// A Monitor watches runs.
type Monitor interface {
	Observe(*Run)
	// Tick tells it that a day has begun.
	Tick(now time.Time)
	// Objects says why a failure of a run that it has not seen would block, or returns "" to excuse it.
	Objects(*Run, Failure) string
	// Holds reports whether a test is in quarantine.
	Holds(t Test, now time.Time) bool
}

// Tests numbers tests. The zero value is ready to use.
type Tests struct {
	known   result.Builder
	numbers map[*result.Result]Test
}

// Len returns how many there are.
func (ts *Tests) Len() int { return len(ts.known.Results) }

// Of returns the test and project with a number.
func (ts *Tests) Of(t Test) *result.Result { return ts.known.Results[t] }

func (ts *Tests) number(r *result.Result) Test {
	first := ts.known.Find(r.Test, r.Project)
	if first == nil {
		if first = (&result.Result{Test: r.Test, Project: r.Project}); ts.numbers == nil {
			ts.numbers = map[*result.Result]Test{}
		}
		ts.numbers[first] = Test(ts.Len())
		ts.known.Repeat(first)
	}
	return ts.numbers[first]
}

// Add gives a run some results. One that was replayed from a cache, or ran apart from its suite, is no evidence.
func (ts *Tests) Add(run *Run, results []*result.Result) {
	for _, r := range results {
		switch {
		case r.Outcome == result.Skipped || r.Cached || r.Apart || r.BySubtests:
		case r.Outcome == result.Passed:
			run.Passed = append(run.Passed, ts.number(r))
		default:
			f := Failure{Test: ts.number(r), Hard: r.Outcome == result.Failed}
			if failures := r.Failures(); len(failures) > 0 {
				f.Signature = Signature(failures[0].Account())
			}
			run.Failures = append(run.Failures, f)
		}
	}
}

var (
	varying = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`0[xX][0-9a-fA-F]+|[A-Za-z]*[0-9][A-Za-z0-9]*`) })
	joined  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#([-.:]#)+`) })
)

// Signature returns a message's first line without what varies from one failure of a cause to the next, such as ports and times.
func Signature(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	line = joined().ReplaceAllLiteralString(varying().ReplaceAllLiteralString(line, "#"), "#")
	runes := []rune(strings.Join(strings.Fields(line), " "))
	return string(runes[:min(len(runes), 200)])
}

const day = 24 * time.Hour

// at returns a test's place in a slice, which it grows to have one.
func at[T any](all *[]T, t Test) *T {
	if short := int(t) + 1 - len(*all); short > 0 {
		*all = append(*all, make([]T, short)...)
	}
	return &(*all)[t]
}
