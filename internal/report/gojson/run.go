package gojson

import (
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A run is one execution of a package's test binary.
type run struct {
	unit    *result.Unit
	open    map[string]*test // tests that have started and not ended
	running map[*test]bool   // the top-level tests among those that are not paused
	ended   []*test
	started int // how many tests have started

	// lastFailure is the latest test that failed with no failed subtest. A panic that follows belongs to it.
	lastFailure *result.Result
	// lastFailureLogged is whether that test called t.Log or t.Error.
	lastFailureLogged bool

	output          scan.Text       // from outside tests
	afterTests      bool            // The binary has printed its PASS or FAIL.
	printedPass     bool            // The last of those was PASS.
	teardownRemarks []result.Remark // what was printed after that
	summaryFails    bool            // The go command's own summary says FAIL.
	cached          bool            // The go command replayed the run from its cache.

	// lastHeard is the test to which the go command's summary of a pass was booked,
	// since the binary printed nothing after it.
	lastHeard string
	signal    string // the go command's line on a signal that ended the binary
	death     *death
}

// A test is one attempt of a test function or a subtest.
type test struct {
	name           string
	path, tags     []string
	number         int // its place in the order of starting
	parent         *test
	paused         bool
	parallel       bool // It has called t.Parallel.
	ranSuite       bool // It ran a suite of Ginkgo's.
	failedSubtests []*test
	output         scan.Text
	unfinishedLine string // the start of a line of output that is still to end
	remarks        []result.Remark

	// inner marks a test that another ran for its own purposes, as with testing.RunTests. It is no result.
	inner bool
	// shadowed is the open test of the same name, which a test that runs its own binary makes.
	shadowed *test

	result *result.Result // once it has ended
	places []string       // from which it logged, if it skipped
}

// isBenchmark reports whether the test is a benchmark, whose end has no event unless it fails or logs.
func (t *test) isBenchmark() bool { return strings.HasPrefix(t.name, "Benchmark") }

// isInner reports whether the test or one that it is part of is an inner test.
func (t *test) isInner() bool {
	for ; t != nil; t = t.parent {
		if t.inner {
			return true
		}
	}
	return false
}

func newRun(unit *result.Unit) *run {
	unit.Clean = false
	return &run{unit: unit, open: map[string]*test{}, running: map[*test]bool{}}
}

// add takes in any event of the package but the one that closes it.
func (r *run) add(e Line) {
	if e.Action == "output" {
		r.addOutput(e)
		return
	}
	if e.Test == "" {
		return
	}

	switch {
	case e.Action == "run":
		r.forgetSignsOfEnd()
		r.start(e.Test)
	case e.Ends():
		r.end(e)
	default:
		if t := r.open[e.Test]; t != nil {
			r.update(t, e)
		}
	}
}

// forgetSignsOfEnd is for when a test starts: whatever was printed before, the process lives.
func (r *run) forgetSignsOfEnd() {
	r.death = nil
	r.afterTests = false
	r.teardownRemarks = nil
	r.lastHeard = ""
}

// update takes in an event of an open test that is neither its output nor its outcome.
func (r *run) update(t *test, e Line) {
	switch e.Action {
	case "bench":
		r.close(t)
	case "pause":
		t.paused = true
		t.parallel = true
		delete(r.running, t)
		if t.parent == nil && !t.inner {
			r.unit.Parallel[t.name] = true
		}
	case "cont":
		t.paused = false
		r.noteRunning(t)
	case "attr":
		if e.Key == "tag" {
			t.tags = append(t.tags, result.Tag(e.Value))
		}
	}
}

// start opens a test.
func (r *run) start(name string) *test {
	t := &test{name: name, number: r.started, parent: r.findParent(name), shadowed: r.open[name]}
	if t.parent != nil {
		title := name[len(t.parent.name)+len("/"):]
		t.path = slices.Concat(t.parent.path, []string{title})
	} else {
		t.path = strings.Split(name, "/")
		// The testing package starts a top-level test only when no other is running.
		t.inner = len(r.running) > 0
	}

	r.started++
	r.open[name] = t
	r.noteRunning(t)
	return t
}

// findParent returns the running test with the longest name that this one starts with, or nil.
// It cannot just cut at the last slash, since a title may itself hold one.
func (r *run) findParent(name string) *test {
	for {
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			return nil
		}
		name = name[:slash]
		if candidate := r.open[name]; candidate != nil && !candidate.paused {
			return candidate
		}
	}
}

// noteRunning adds a test to those that are running, if it is a real top-level test whose end will be seen.
func (r *run) noteRunning(t *test) {
	if t.parent == nil && !t.inner && !t.isBenchmark() {
		r.running[t] = true
	}
}

// close takes a test off those that are open.
func (r *run) close(t *test) {
	delete(r.open, t.name)
	delete(r.running, t)
	if t.shadowed != nil && t.isInner() {
		r.open[t.name] = t.shadowed
	}
}

// end takes in the event that gives a test's outcome.
func (r *run) end(e Line) {
	t := r.open[e.Test]
	if t == nil {
		// The end of an inner test that has no name is read as that of one named after its time, such as "(0.00s)".
		isNamelessInner := len(r.running) > 0 && strings.HasPrefix(e.Test, "(")
		if isNamelessInner {
			r.lastFailure = nil
			return
		}
		// An event that comes out of nowhere is taken at its word.
		t = r.start(e.Test)
		t.inner = false
	}

	r.close(t)
	if t.isInner() {
		r.lastFailure = nil // A panic that follows is not that test's.
		return
	}

	t.result = r.newResult(t, outcomeOf(e), scan.Duration(e.Elapsed, time.Second))
	if t.result.Outcome == result.Failed {
		r.noteFailure(t)
	} else {
		r.notePassOrSkip(t)
	}

	// The test is kept until the run ends, but what it printed is no longer needed.
	t.output = scan.Text{}
	t.remarks = nil
	r.ended = append(r.ended, t)
}

func outcomeOf(end Line) result.Outcome {
	switch end.Action {
	case "pass":
		return result.Passed
	case "skip":
		return result.Skipped
	default:
		return result.Failed
	}
}

// noteFailure takes in a test that failed, by itself or with its subtests.
func (r *run) noteFailure(t *test) {
	if t.parent != nil {
		t.parent.failedSubtests = append(t.parent.failedSubtests, t)
	}

	failedByItself := len(t.failedSubtests) == 0 || r.death.byTopLevel(t)
	if !failedByItself {
		MarkParent(t.result)
		r.keepRemarks(t, t.result)
		return
	}

	r.lastFailure = t.result
	r.lastFailureLogged = len(t.remarks) > 0
	if t.ranSuite {
		r.keepRemarks(t, t.result) // Its specs may be why it failed.
	}
}

// notePassOrSkip takes in a test that did not fail.
func (r *run) notePassOrSkip(t *test) {
	// A subtest's failure always fails its parent, so these only had the names of subtests.
	for _, subtest := range t.failedSubtests {
		subtest.inner = true
	}

	for _, remark := range t.remarks {
		r.keepHarmless(result.LogSource{Test: t.name, Place: remark.Place}, remark.Text)
		if t.result.Outcome == result.Skipped {
			t.places = append(t.places, remark.Place)
		}
	}
}

// keepRemarks gives the unit what a test logged. It is for a test whose own outcome cannot be seen.
func (r *run) keepRemarks(t *test, res *result.Result) {
	for _, remark := range t.remarks {
		remark.By = res
		r.unit.Remarks = append(r.unit.Remarks, remark)
	}
}

// newResult returns the result of one attempt. The detail of a failure is all that the test printed.
func (r *run) newResult(t *test, outcome result.Outcome, elapsed time.Duration) *result.Result {
	attempt := result.Attempt{Outcome: outcome, Duration: elapsed}
	if outcome == result.Failed {
		t.output.Add(t.unfinishedLine)
		attempt.Failures = []result.Failure{{Detail: t.output.String()}}
	}
	return &result.Result{
		Test:     result.Test{Scope: r.unit.Name, Path: t.path, Style: result.StyleGo},
		Tags:     t.tags,
		Outcome:  outcome,
		Attempts: []result.Attempt{attempt},
	}
}
