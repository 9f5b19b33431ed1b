// Package mocha reads the output of Mocha's json reporter. Its tests have no
// status: that comes from which of three more lists name them.
package mocha

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errKeys = errors.New(`it lacks Mocha's "stats", "tests" and "failures"`)

// Read reads a report of one run.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r), passes: tally{}, pending: tally{}, explained: tally{}}
	if err := d.json.CloseAs(d.document(), errKeys); err != nil {
		return result.Report{}, err
	}
	if d.finish(); d.Len() > scan.MaxTests {
		return result.Report{}, scan.ErrTooMany
	}
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	stats struct {
		Failures *int `json:"failures"`
	}
	tests, failures []entry
	passes, pending tally
	explained       tally // the failures that are a test's own
}

// A tally counts the items of a list by name, which tests can share.
type tally map[name]int

// take uses up one item of a name, and reports whether there was one.
func (t tally) take(n name) bool {
	if t[n] == 0 {
		return false
	}
	t[n]--
	return true
}

// document reads the top level, and reports whether it is Mocha's.
func (d *reader) document() bool {
	var hasTests, hasFailures bool
	for key := range d.json.Object() {
		switch key {
		case "stats":
			d.json.Decode(&d.stats)
		case "tests":
			hasTests = true
			d.each(func(t *test) { d.tests = append(d.tests, t.entry()) })
		case "failures":
			hasFailures = true
			d.each(func(t *test) { d.failures = append(d.failures, t.entry()) })
		case "passes":
			d.each(func(t *test) { d.passes[t.name()]++ })
		case "pending":
			d.each(func(t *test) { d.pending[t.name()]++ })
		}
	}
	return hasTests && hasFailures && d.stats.Failures != nil ||
		slices.ContainsFunc(d.tests, func(e entry) bool { return e.fullTitle != "" })
}

func (d *reader) each(use func(*test)) {
	for range d.json.Array() {
		var t test
		if d.json.Decode(&t) {
			use(&t)
		}
	}
}

func (d *reader) finish() {
	d.CountsFailures = true
	if isDryRun(d.tests) {
		d.Fail("", "the report lists tests that were not run", "")
		for _, e := range d.tests {
			d.Add(e.result(result.Skipped))
		}
	} else {
		d.addTests()
	}
	for _, e := range d.failures {
		// What is left is a hook, an uncaught error between tests, or a test that failed once more after its end.
		if !d.explained.take(e.name) {
			d.Fail(e.file, e.fullTitle+" failed outside any test", e.failure().Text())
		}
	}
	if claimed := d.stats.Failures; claimed != nil && *claimed > len(d.failures) {
		d.Fail("", fmt.Sprintf("the report counts %d failures, but lists %d", *claimed, len(d.failures)), "")
	}
}

func (d *reader) addTests() {
	for _, e := range d.tests {
		d.Add(e.result(d.outcome(e)))
	}
	for _, e := range d.tests {
		if e.thrown != nil && d.passes.take(e.name) {
			d.Fail(e.file, e.fullTitle+" failed after it had passed, which can end the run", e.thrown.Text())
		}
	}
}

// outcome finds a test in the other lists.
func (d *reader) outcome(e entry) result.Outcome {
	if e.thrown == nil {
		// A speed marks the one that passed, where a pending test has the same name.
		if (e.hasSpeed || d.pending[e.name] == 0) && d.passes.take(e.name) {
			return result.Passed
		}
		if d.pending.take(e.name) {
			return result.Skipped
		}
	}
	d.explained[e.name]++
	return result.Failed
}

// isDryRun reports whether tests passed without being timed, as only --dry-run makes them.
func isDryRun(tests []entry) bool {
	return slices.ContainsFunc(tests, func(e entry) bool { return e.hasSpeed }) &&
		!slices.ContainsFunc(tests, func(e entry) bool { return e.timed || e.thrown != nil })
}
