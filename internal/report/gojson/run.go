package gojson

import (
	"maps"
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
	started int
	// lastFailure is the latest failure that is not a subtest's: a panic that follows is its.
	lastFailure       *result.Result
	lastFailureLogged bool

	output     scan.Text // from outside tests
	afterTests bool      // the binary has printed its PASS or FAIL
	saidPass   bool      // and the last of those was PASS
	trouble    []result.Remark
	saidFail   bool // the go command's own summary says FAIL
	cached     bool
	// lastHeard is the test to which the go command's summary of a pass was booked, since the binary printed nothing after it.
	lastHeard string
	signal    string
	death     *death
}

// A test is one attempt.
type test struct {
	name, partial  string // partial: the start of a line that is still to end
	path, tags     []string
	number         int
	parent         *test
	paused         bool
	parallel       bool // it has called t.Parallel
	ranSuite       bool // of Ginkgo's
	failedSubtests []*test
	output         scan.Text
	remarks        []result.Remark

	// inner marks a test that another ran for its own purposes, as with testing.RunTests. It is no result.
	inner bool
	// shadowed is the open test of the same name, which a test that runs its own binary makes.
	shadowed *test

	result *result.Result // once it has ended
	places []string       // from which it logged, if it skipped
}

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

func (r *run) add(e Line) {
	t := r.open[e.Test]
	switch {
	case e.Action == "output":
		r.print(e)
	case e.Test == "":
	case e.Action == "run":
		r.death, r.afterTests, r.trouble, r.lastHeard = nil, false, nil, "" // whatever was printed, the process lives
		r.start(e.Test)
	case e.Ends():
		r.end(e)
	case t == nil:
	case e.Action == "bench":
		r.close(t)
	case e.Action == "pause":
		t.paused, t.parallel = true, true
		delete(r.running, t)
		if t.parent == nil && !t.inner {
			r.unit.Parallel[t.name] = true
		}
	case e.Action == "cont":
		t.paused = false
		r.noteRunning(t)
	case e.Action == "attr" && e.Key == "tag":
		t.tags = append(t.tags, result.Tag(e.Value))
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
	// The testing package starts a top-level test only when no other is running.
	t.inner = t.parent == nil && len(r.running) > 0
	t.shadowed = r.open[name]
	r.started++
	r.open[name] = t
	r.noteRunning(t)
	return t
}

func (r *run) noteRunning(t *test) {
	hasEnd := !strings.HasPrefix(t.name, "Benchmark")
	if t.parent == nil && !t.inner && hasEnd {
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

func (r *run) end(e Line) {
	t := r.open[e.Test]
	// The end of an inner test that has no name is read as that of one named after its time, such as "(0.00s)".
	if t == nil && len(r.running) > 0 && strings.HasPrefix(e.Test, "(") {
		r.lastFailure = nil
		return
	}
	if t == nil {
		t = r.start(e.Test)
		t.inner = false // an event that comes out of nowhere is taken at its word
	}
	r.close(t)
	if t.isInner() {
		r.lastFailure = nil // a panic that follows is not that test's
		return
	}
	outcome := result.Failed
	switch e.Action {
	case "pass":
		outcome = result.Passed
	case "skip":
		outcome = result.Skipped
	}
	t.result = r.result(t, outcome, scan.Duration(e.Elapsed, time.Second))
	if outcome == result.Failed {
		r.failed(t)
	} else {
		r.succeeded(t)
	}
	t.output, t.remarks = scan.Text{}, nil
	r.ended = append(r.ended, t)
}

func (r *run) failed(t *test) {
	if t.parent != nil {
		t.parent.failedSubtests = append(t.parent.failedSubtests, t)
	}
	if len(t.failedSubtests) == 0 || r.death.byTopLevel(t) {
		r.lastFailure, r.lastFailureLogged = t.result, len(t.remarks) > 0
		if t.ranSuite {
			r.suspect(t, t.result) // its specs may be why it failed
		}
		return
	}
	MarkParent(t.result)
	r.suspect(t, t.result)
}

// succeeded takes in a test that passed or skipped.
func (r *run) succeeded(t *test) {
	// A subtest's failure always fails its parent, so these only had the names of subtests.
	for _, subtest := range t.failedSubtests {
		subtest.inner = true
	}
	for _, remark := range t.remarks {
		r.keepHarmless(result.Voice{Test: t.name, Place: remark.Place}, remark.Text)
	}
	if t.result.Outcome == result.Skipped {
		for _, remark := range t.remarks {
			t.places = append(t.places, remark.Place)
		}
	}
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
func (r *run) finish(end Line) []*result.Result {
	passed := end.Action == "pass" || end.Action == "skip"
	for _, t := range r.open {
		endsWithoutEvent := (passed || r.afterTests) && strings.HasPrefix(t.name, "Benchmark")
		if endsWithoutEvent || t.isInner() || t.outlivedParent() {
			r.close(t)
		}
	}
	if passed && r.afterTests && r.saidPass {
		r.giveUpOpenTests()
	}
	if end.Action == "" && r.lastHeard != "" && r.open[r.lastHeard] == nil {
		r.unit.LastHeard = r.lastHeard
		clear(r.open)
	}
	onlySaidSo := r.afterTests && r.death != nil && r.death.firstStack() == ""
	if len(r.open) == 0 && (passed || onlySaidSo) {
		r.death = nil // a process that dies fails, and prints a stack
	}
	crashed := r.crash()
	results := r.results()
	failed := slices.ContainsFunc(results, (*result.Result).Fails)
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
	return results
}

// giveUpOpenTests is for a binary that ran to its end and passed. Its tests have all ended, but some lines
// that said so were lost: TestMain turned their markers off, or a child process died in the name of one.
func (r *run) giveUpOpenTests() {
	for _, name := range slices.Sorted(maps.Keys(r.open)) {
		r.unit.Unrecorded = append(r.unit.Unrecorded, result.Error{
			Scope:   r.unit.Name,
			Message: "the end of " + name + " was lost in the output, and the tests after it with it",
		})
	}
	clear(r.open)
}

// outlivedParent reports whether an open test's parent has passed, which it would not have done before a real subtest had ended.
func (t *test) outlivedParent() bool {
	for outer := t.parent; outer != nil; outer = outer.parent {
		if outer.result != nil && outer.result.Outcome == result.Passed {
			return true
		}
	}
	return false
}

// results returns those of the real tests, in the order in which they ended, and tells the unit what else is known of them.
func (r *run) results() []*result.Result {
	ofInner := map[*result.Result]bool{}
	r.ended = slices.DeleteFunc(r.ended, func(t *test) bool {
		if !t.isInner() {
			return false
		}
		ofInner[t.result] = true
		return true
	})
	r.unit.Remarks = slices.DeleteFunc(r.unit.Remarks, func(m result.Remark) bool { return ofInner[m.By] })
	markConcurrent(r.ended)

	var all result.Builder
	for _, t := range r.ended {
		t.result.Cached = r.cached
		all.Repeat(t.result)
		if t.result.Outcome == result.Skipped {
			joined := all.Find(t.result.Test, "")
			r.unit.SkipPlaces[joined] = append(r.unit.SkipPlaces[joined], t.places...)
		}
		if t.ranSuite {
			r.unit.Suites = append(r.unit.Suites, t.result)
		}
	}
	return all.Results
}

func (r *run) fail(message string) {
	r.unit.Errors = append(r.unit.Errors, result.Error{Scope: r.unit.Name, Message: message, Detail: r.output.String()})
}
