package gradle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/maven"
)

// inventedNames are those of the tests that Gradle makes up for a failure outside tests, as in @BeforeAll.
var inventedNames = []string{"initializationError", "executionError", "classMethod", "failed to execute tests"}

// testNamed returns the test that Gradle has a name for. The JUnit reader divides names in the same way.
func testNamed(class, fullName string) result.Test {
	title, params := result.SplitParams(fullName)
	return result.Test{Scope: class, Path: []string{title}, Params: params}
}

// methodOf returns the name of a test's method. One in prose, as Kotlin allows, still has its parameters in its title.
func methodOf(test result.Test) string {
	title := test.Title()
	if end := strings.IndexAny(title, "(["); end > 0 {
		return title[:end]
	}
	return title
}

// A taskReport is what a journal shows, in sickbay's words.
type taskReport struct {
	journal journal
	asked   wishes
	classes maven.Classes

	// Report has the results in the order in which they ran, and none of a test that was to be omitted.
	result.Report
	actions map[*result.Result]action
	workers map[*result.Result]string
	// omittedFails means that a test failed which ran only because it shares its method with one that was wanted.
	omittedFails bool
}

func newTaskReport(j journal, asked wishes) *taskReport {
	t := &taskReport{
		journal: j,
		asked:   asked,
		classes: j.Task.classes(),
		actions: map[*result.Result]action{},
		workers: map[*result.Result]string{},
	}
	ran := t.joinAttempts()
	t.addUnrun(ran)
	for _, r := range ran.Results {
		t.addResult(r)
	}
	t.addGroupErrors()
	t.addDependents()
	return t
}

// joinAttempts returns one result for each name that Gradle has reported.
func (t *taskReport) joinAttempts() *result.Builder {
	ran := &result.Builder{}
	overlapping := classesWithOverlaps(t.journal.Tests)
	for _, o := range slices.Concat(t.journal.Tests, t.skippedGenerators()) {
		if o.CutShort && !t.stoppedFast() {
			t.fail(o.ClassName, o.Name+" never ended, since its process exited", "")
			continue
		}
		r := t.resultOf(o)
		r.Concurrent = overlapping[result.Outermost(o.ClassName)]
		t.workers[r] = o.Worker
		ran.KeepApart(r)
		if t.journal.Task.Retries {
			ran.Retry(r)
		} else {
			ran.Repeat(r)
		}
	}
	return ran
}

// skippedGenerators returns the methods that were to generate tests, and that chose to skip instead.
func (t *taskReport) skippedGenerators() []outcome {
	return slices.DeleteFunc(slices.Clone(t.journal.Groups), func(o outcome) bool {
		isMethod := o.ClassName != "" && strings.HasSuffix(o.Name, ")")
		return !isMethod || o.Result != "SKIPPED" || !t.skippedItself(o)
	})
}

func (t *taskReport) skippedItself(o outcome) bool {
	return !o.CutShort && !t.classes.DeclaresSkip(o.ClassName, methodOf(testNamed(o.ClassName, o.Name)), o.AssumptionsHeld)
}

// stoppedFast reports whether Gradle itself stopped the tests, at a failure.
func (t *taskReport) stoppedFast() bool {
	return t.journal.Task.FailFast && slices.ContainsFunc(t.journal.Tests, func(o outcome) bool { return o.Result == "FAILURE" })
}

// resultOf returns a result with one attempt.
func (t *taskReport) resultOf(o outcome) *result.Result {
	attempt := result.Attempt{Duration: time.Duration(o.End-o.Start) * time.Millisecond, Failures: o.Failures}
	switch o.Result {
	case "SUCCESS":
		attempt.Outcome = result.Passed
	case "SKIPPED":
		attempt.Outcome = result.Skipped
		attempt.Failures = nil
	}
	return &result.Result{
		Test:        testNamed(o.ClassName, o.Name),
		Outcome:     attempt.Outcome,
		Attempts:    []result.Attempt{attempt},
		Cached:      t.journal.Reused,
		FlakyFails:  t.journal.Task.FlakyFails,
		SelfSkipped: attempt.Outcome == result.Skipped && t.skippedItself(o),
	}
}

// classesWithOverlaps returns the set of the top-level classes of which two tests ran at once.
func classesWithOverlaps(tests []outcome) map[string]bool {
	overlapping := map[string]bool{}
	lastEnd := map[string]int64{}
	byStart := func(a, b outcome) int { return cmp.Compare(a.Start, b.Start) }
	for _, o := range slices.SortedStableFunc(slices.Values(tests), byStart) {
		class := result.Outermost(o.ClassName)
		if o.Start < lastEnd[class] {
			overlapping[class] = true
		}
		lastEnd[class] = max(lastEnd[class], o.End)
	}
	return overlapping
}

// addUnrun adds the tests that were left out or only listed. They come first, since it is not known where they would have run.
func (t *taskReport) addUnrun(ran *result.Builder) {
	for _, test := range t.journal.Choice.Unrun {
		r := resultOf(test)
		if ran.FindLike(r) == nil {
			t.actions[r] = t.asked.actionFor(r, t.journal.Task.Module)
			t.Results = append(t.Results, r)
		}
	}
}

// addResult adds what Gradle has reported as a test: as a result, as an error, or as both.
func (t *taskReport) addResult(r *result.Result) {
	method := methodOf(r.Test)
	if slices.Contains(inventedNames, r.Name()) || r.Outcome != result.Passed && t.classes.IsFixture(r.Scope, method) {
		if r.Fails() {
			t.fail(r.Scope, r.Name()+" is not a test, but stands for a failure outside tests", detailOf(r.Failures()))
		}
		return
	}
	if failure, found := t.classes.TeardownFailure(r, method); found {
		t.fail(r.Scope, r.Name()+" was followed by a teardown error", failure.Detail)
	}

	r.Tags = t.classes.Tags(r.Scope, method)
	switch wished := t.asked.actionFor(r, t.journal.Task.Module); wished {
	case omit:
		t.omittedFails = t.omittedFails || r.Fails()
		return
	case skip:
		t.actions[r] = mute // It could not be left out.
	default:
		t.actions[r] = wished
	}
	t.Results = append(t.Results, r)
}

// addGroupErrors adds the failures of classes and processes.
func (t *taskReport) addGroupErrors() {
	if t.stoppedFast() {
		return
	}
	for _, o := range t.journal.Groups {
		switch {
		case o.Result == "FAILURE" && len(o.Failures) > 0:
			t.fail(o.ClassName, o.Name+" failed outside its tests", detailOf(o.Failures))
		case o.CutShort && len(t.Errors) == 0:
			missed := result.Error{Message: o.Name + " exited before the end of its run, so some tests may not have run"}
			t.Unrecorded = append(t.Unrecorded, missed)
		}
	}
}

// addDependents adds an error for each test that TestNG may have skipped for a failure that is to be muted or held.
func (t *taskReport) addDependents() {
	isKept := func(r *result.Result) bool { return r.Fails() && t.actions[r] != run }
	if !slices.ContainsFunc(t.Results, isKept) {
		return
	}
	for _, r := range t.Results {
		// A test that is quarantined itself could not have blocked, had it run.
		if r.Outcome == result.Skipped && r.SelfSkipped && t.actions[r] != mute && t.classes.HasDependents(r.Scope) {
			const advice = "Make it independent, or quarantine it too."
			t.fail(r.Scope, r.Name()+" did not run, and may depend on a test that failed", advice)
		}
	}
}

func (t *taskReport) fail(scope, message, detail string) {
	t.Errors = append(t.Errors, result.Error{Scope: scope, Message: message, Detail: detail})
}

func detailOf(failures []result.Failure) string {
	var details []string
	for _, failure := range failures {
		details = append(details, failure.Detail)
	}
	return strings.Join(details, "\n")
}

// failsOnlyMuted reports whether the task has failures, and all are those of tests that are to be muted or held.
func (t *taskReport) failsOnlyMuted() bool {
	anyFails := t.omittedFails
	for _, r := range t.Results {
		if r.Fails() && t.actions[r] == run {
			return false
		}
		anyFails = anyFails || r.Fails()
	}
	return anyFails && len(t.Errors) == 0 && len(t.Unrecorded) == 0
}
