package gotest

import (
	"slices"
	"strings"
	"time"

	"sickbay/internal/report/scan"
	"sickbay/internal/result"
)

// A run is one execution of a package's test binary.
type run struct {
	unit    *result.Unit
	results result.Builder
	open    map[string]*test // tests that have started and not ended
	started int
	// lastFailure is the latest failure that is not a subtest's: a panic that follows is its.
	lastFailure       *result.Result
	lastFailureLogged bool

	output     scan.Text // from outside tests
	afterTests bool      // the binary has printed its PASS or FAIL
	trouble    []result.Remark
	saidFail   bool // the go command's own summary says FAIL
	cached     bool
	signal     string
	death      *death
}

// A test is an attempt that has not ended.
type test struct {
	name, partial string // partial: the start of a line that is still to end
	path, tags    []string
	number        int
	parent        *test
	paused        bool
	subtestFailed bool
	output        scan.Text
	remarks       []result.Remark
}

func newRun(unit *result.Unit) *run {
	unit.Clean = false
	return &run{unit: unit, open: map[string]*test{}}
}

func (r *run) add(e Event) {
	switch {
	case e.Action == "output":
		r.print(e)
	case e.Test == "":
	case e.Action == "run":
		r.death = nil // whatever was printed, the process lives
		r.start(e.Test)
	case e.Ends():
		r.end(e)
	case r.open[e.Test] == nil:
	case e.Action == "bench":
		delete(r.open, e.Test)
	case e.Action == "pause" || e.Action == "cont":
		r.open[e.Test].paused = e.Action == "pause"
	case e.Action == "attr" && e.Key == "tag":
		r.open[e.Test].tags = append(r.open[e.Test].tags, result.Tag(e.Value))
	}
}

// start opens a test. Its parent is the running test with the longest name that
// its own starts with, since a title may itself hold a slash.
func (r *run) start(name string) *test {
	t := &test{name: name, path: strings.Split(name, "/"), number: r.started}
	for prefix := name; t.parent == nil; {
		slash := strings.LastIndexByte(prefix, '/')
		if slash < 0 {
			break
		}
		if prefix = name[:slash]; r.open[prefix] != nil && !r.open[prefix].paused {
			t.parent = r.open[prefix]
			t.path = append(slices.Clone(t.parent.path), name[slash+1:])
		}
	}
	r.started++
	r.open[name] = t
	return t
}

func (r *run) end(e Event) {
	t := r.open[e.Test]
	if t == nil {
		t = r.start(e.Test)
	}
	delete(r.open, e.Test)
	outcome := result.Failed
	switch e.Action {
	case "pass":
		outcome = result.Passed
	case "skip":
		outcome = result.Skipped
	}
	res := r.result(t, outcome, scan.Duration(e.Elapsed, time.Second))
	if outcome == result.Failed {
		r.failed(t, res)
	}
	r.results.Repeat(res)
}

func (r *run) failed(t *test, res *result.Result) {
	for ancestor := t.parent; ancestor != nil; ancestor = ancestor.parent {
		ancestor.subtestFailed = true
	}
	if !t.subtestFailed || r.death.byTopLevel(t) {
		r.lastFailure, r.lastFailureLogged = res, len(t.remarks) > 0
		return
	}
	MarkParent(res)
	r.suspect(t, res)
}

// suspect keeps what a test logged, for a test whose own outcome cannot be seen.
func (r *run) suspect(t *test, res *result.Result) {
	for _, remark := range t.remarks {
		remark.By = res
		r.unit.Remarks = append(r.unit.Remarks, remark)
	}
}

func (r *run) result(t *test, outcome result.Outcome, elapsed time.Duration) *result.Result {
	attempt := result.Attempt{Outcome: outcome, Duration: elapsed}
	if outcome == result.Failed {
		t.output.Add(t.partial)
		attempt.Failures = []result.Failure{{Detail: t.output.String()}}
	}
	return &result.Result{
		Test: result.Test{Scope: r.unit.Name, Path: t.path, Style: result.StyleGo},
		Tags: t.tags, Outcome: outcome, Attempts: []result.Attempt{attempt},
	}
}

// finish completes the unit with the package's closing event, whose Action is
// empty if there was none, and returns the results.
func (r *run) finish(end Event) []*result.Result {
	passed := end.Action == "pass" || end.Action == "skip"
	for name := range r.open {
		if (passed || r.afterTests) && strings.HasPrefix(name, "Benchmark") { // these end without an event
			delete(r.open, name)
		}
	}
	crashed := r.crash()
	failed := slices.ContainsFunc(r.results.Results, (*result.Result).Fails)
	switch {
	case end.Action == "":
		r.fail("the package has no result: its process ended early, or the stream was cut")
	case r.signal != "" && !passed:
		r.fail("the test binary was ended by a " + r.signal)
	case crashed:
	case failed:
		r.unit.Remarks = append(r.unit.Remarks, r.trouble...)
	case !passed || r.saidFail:
		r.fail("the package failed, but none of its tests did")
	default:
		r.unit.Clean = true
	}
	for _, res := range r.results.Results {
		res.Cached = r.cached
	}
	return r.results.Results
}

func (r *run) fail(message string) {
	r.unit.Errors = append(r.unit.Errors, result.Error{Scope: r.unit.Name, Message: message, Detail: r.output.String()})
}
