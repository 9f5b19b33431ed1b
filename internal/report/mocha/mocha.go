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

var errMissingKeys = errors.New(`it lacks Mocha's "stats", "tests" and "failures"`)

// Read reads a report of one run.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r), passes: nameCounts{}, pending: nameCounts{}, ownFailures: nameCounts{}}
	recognised := d.readDocument()
	if err := d.json.CloseAs(recognised, errMissingKeys); err != nil {
		return result.Report{}, err
	}

	d.CountsFailures = true
	d.addTests()
	d.checkFailures()
	if d.Len() > scan.MaxTests {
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
	passes, pending nameCounts
	ownFailures     nameCounts // the failures that are a test's own
}

// A nameCounts counts the items of a list by name, which tests can share.
type nameCounts map[name]int

// take uses up one item of a name, and reports whether there was one.
func (t nameCounts) take(n name) bool {
	if t[n] == 0 {
		return false
	}
	t[n]--
	return true
}

// readDocument reads the top level, and reports whether it is Mocha's.
func (d *reader) readDocument() bool {
	var hasTests, hasFailures bool
	for key := range d.json.Object() {
		switch key {
		case "stats":
			d.json.Decode(&d.stats)
		case "tests":
			hasTests = true
			d.eachTest(func(t *test) { d.tests = append(d.tests, t.entry()) })
		case "failures":
			hasFailures = true
			d.eachTest(func(t *test) { d.failures = append(d.failures, t.entry()) })
		case "passes":
			d.eachTest(func(t *test) { d.passes[t.name()]++ })
		case "pending":
			d.eachTest(func(t *test) { d.pending[t.name()]++ })
		}
	}

	hasAllKeys := hasTests && hasFailures && d.stats.Failures != nil
	hasFullTitle := func(e entry) bool { return e.fullTitle != "" }
	return hasAllKeys || slices.ContainsFunc(d.tests, hasFullTitle)
}

func (d *reader) eachTest(use func(*test)) {
	for range d.json.Array() {
		var t test
		if d.json.Decode(&t) {
			use(&t)
		}
	}
}

// addTests records a result for each item of the list of tests.
func (d *reader) addTests() {
	if isDryRun(d.tests) {
		d.Fail("", "the report lists tests that were not run", "")
		for _, e := range d.tests {
			d.Add(e.result(result.Skipped))
		}
		return
	}

	for _, e := range d.tests {
		d.Add(e.result(d.outcome(e)))
	}
	// A pass that is left over now belongs to a test that also failed.
	for _, e := range d.tests {
		if e.thrown != nil && d.passes.take(e.name) {
			d.Fail(e.file, e.fullTitle+" failed after it had passed, which can end the run", e.thrown.Text())
		}
	}
}

// checkFailures records an error for each failure that no test accounts for. That is
// a hook, an uncaught error between tests, or a test that failed once more after its end.
func (d *reader) checkFailures() {
	for _, e := range d.failures {
		if !d.ownFailures.take(e.name) {
			d.Fail(e.file, e.fullTitle+" failed outside any test", e.failure().Text())
		}
	}
	if claimed := d.stats.Failures; claimed != nil && *claimed > len(d.failures) {
		d.Fail("", fmt.Sprintf("the report counts %d failures, but lists %d", *claimed, len(d.failures)), "")
	}
}

// outcome finds a test in the other lists, and uses up its item there. A test that is in none has failed.
func (d *reader) outcome(e entry) result.Outcome {
	if e.thrown == nil {
		// A speed marks the one that passed, where a pending test has the same name.
		mayHavePassed := e.hasSpeed || d.pending[e.name] == 0
		if mayHavePassed && d.passes.take(e.name) {
			return result.Passed
		}
		if d.pending.take(e.name) {
			return result.Skipped
		}
	}
	d.ownFailures[e.name]++
	return result.Failed
}

// isDryRun reports whether tests passed without being timed, as only --dry-run makes them.
func isDryRun(tests []entry) bool {
	anyPassed := false
	for _, e := range tests {
		if e.timed || e.thrown != nil {
			return false
		}
		anyPassed = anyPassed || e.hasSpeed
	}
	return anyPassed
}
