package maven

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/junit"
)

// read makes a unit of the files that a run wrote, its output and its exit code. It also returns what it could not see.
func (s *session) read(files []output, log *console, code int) (*result.Unit, []result.Error) {
	if code == 0 && !s.neverFails() {
		log.failures = nil // so they were those of a build that a test ran
	}
	all := &reading{session: s, classes: newClasspath(s.modules), log: log}
	all.Errors = log.errors()
	reports := slices.DeleteFunc(slices.Clone(files), func(o output) bool { return !isReport(o.path) })
	for _, o := range inRunningOrder(reports) {
		all.add(o)
	}
	all.checkFound(reports)

	results := s.sources.gather(all.tests)
	failed := len(log.failures) > 0 || all.Errors != nil || slices.ContainsFunc(results, (*result.Result).Fails)
	// The exit code alone will not do, since -fn and maven.test.failure.ignore make it 0.
	return &result.Unit{Name: unitName, Results: results, Errors: all.Errors, Clean: code == 0 && !failed}, all.Unrecorded
}

// A reading gathers the reports of one run. Its builder takes only errors.
type reading struct {
	result.Builder
	session *session
	classes *classpath
	log     *console
	tests   []located
	// atOnce says of each module whether it runs methods at once.
	atOnce map[string]bool
}

func (all *reading) miss(path, message string) {
	if path != "" {
		path = all.session.spec.Repo.Locate(path)
	}
	all.Unrecorded = append(all.Unrecorded, result.Error{Scope: path, Message: message})
}

// add takes in one report.
func (all *reading) add(o output) {
	report, err := readReport(o.path)
	troubled := err != nil || report.Errors != nil || slices.ContainsFunc(report.Results, (*result.Result).Fails)
	if troubled && !all.isOwn(o) {
		return
	}
	if err != nil {
		all.miss(o.path, "the report could not be read: "+err.Error())
	}
	all.Errors = append(all.Errors, report.Errors...)

	home := testClasses(o.module)
	reasons := sync.OnceValue(func() map[method]string { return skipReasons(o.path) })
	for _, r := range report.Results {
		r.FlakyFails = all.log.flakesFail
		r.Concurrent = all.runsMethodsAtOnce(o.module)
		var declared test
		if len(all.session.spec.Rules) > 0 || r.Outcome != result.Passed { // else the class can tell nothing that matters
			declared = all.classes.find(home, methodOf(r.Test))
			annotate(&all.Builder, r, declared)
		}
		if r.Outcome == result.Skipped {
			around := append(all.classes.around(home, r.Scope), declared.own)
			r.SelfSkipped = !isDeclaredSkip(around, func() string { return reasons()[method{r.Scope, r.Name()}] })
		}
		// A mark is no test, and a confirming run need not repeat it. But that of a nested class may be all that shows its skip.
		if !isClassMark(r) || r.SelfSkipped && strings.Contains(r.Scope, "$") {
			all.tests = append(all.tests, located{r, o.module})
		}
	}
}

func (all *reading) runsMethodsAtOnce(module string) bool {
	if all.atOnce == nil {
		all.atOnce = map[string]bool{}
	}
	if _, known := all.atOnce[module]; !known {
		all.atOnce[module] = all.session.runsMethodsAtOnce(module)
	}
	return all.atOnce[module]
}

// isOwn reports whether a report with a failure is this build's. Tests and nested builds write such files too.
// Surefire and Failsafe have their usual folders, and name any other when a test has failed.
func (all *reading) isOwn(o output) bool {
	within, _ := filepath.Rel(o.module, o.path)
	folders := strings.Split(filepath.ToSlash(within), "/")
	if len(folders) > 2 && (folders[1] == "surefire-reports" || folders[1] == "failsafe-reports") {
		return true
	}
	return slices.ContainsFunc(all.log.failedIn, func(dir string) bool { return holds(dir, o.path) })
}

// holds reports whether a file is in a folder, at any depth.
func holds(dir, file string) bool {
	for parent := filepath.Dir(file); parent != file; parent, file = filepath.Dir(parent), parent {
		if sameFolder(dir, parent) {
			return true
		}
	}
	return false
}

// checkFound notes the tests whose reports are turned off, or are written where sickbay does not look.
func (all *reading) checkFound(reports []output) {
	const advice = "; have Surefire write XML reports within the module's folder"
	if len(reports) == 0 && all.log.ranTests && len(all.log.failedIn) == 0 {
		all.miss("", "tests ran, but no report of them was found"+advice)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(all.log.failedIn))) {
		if !slices.ContainsFunc(reports, func(o output) bool { return holds(dir, o.path) }) {
			all.miss(dir, "tests failed, but no report of them was found"+advice)
		}
	}
}

func readReport(path string) (result.Report, error) {
	f, err := os.Open(path)
	if err != nil {
		return result.Report{}, err
	}
	defer f.Close()
	return junit.Read(f)
}

// annotate adds what reports do not hold: a test's tags, and whether its failure was its teardown's.
func annotate(all *result.Builder, r *result.Result, declared test) {
	r.Tags = append(r.Tags, declared.tags...)
	for _, f := range r.Failures() {
		if r.Fails() && fromTeardown(f.Detail, cmp.Or(declared.frame, r.Scope+"."+r.Title()), declared.teardowns) {
			all.Fail(r.Scope, r.Name()+" was followed by a teardown error", f.Detail)
			return
		}
	}
}

var (
	nextTrace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(Suppressed|Caused by): `) })
	// teardownSign finds those that no module declares: an extension's, a rule's, a resource's, or those of a class in a jar.
	// Surefire 3 drops JUnit's own frames, and so leaves only the names that JUnit and Spring prescribe.
	teardownSign = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\.(after|afterEach|afterTestExecution|afterTestMethod|finished|tear[dD]own|invokeAfterEachMethods)\(|` +
			`RunAfters\.invokeMethod\(|JupiterEngineExecutionContext\.close\(|Failed to close extension context`)
	})
)

// fromTeardown reports whether any of a failure's exceptions came from a teardown. One that the test itself calls is none.
func fromTeardown(detail, test string, teardowns []string) bool {
	return slices.ContainsFunc(nextTrace().Split(detail, -1), func(trace string) bool {
		has := func(method string) bool { return strings.Contains(trace, method+"(") }
		return !has(test) && (slices.ContainsFunc(teardowns, has) || teardownSign().MatchString(trace))
	})
}
