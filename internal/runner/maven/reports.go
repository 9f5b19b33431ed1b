package maven

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/report/junit"
	"sickbay/internal/result"
)

// read makes a unit of the files that a run wrote, its output and its exit code.
func (s *session) read(files []output, log *console, code int) *result.Unit {
	var all result.Builder
	all.Errors = log.errors()
	classes := newClasspath(s.modules)
	for _, o := range files {
		if !isReport(o.path) {
			continue
		}
		report, err := readReport(o.path)
		if err != nil {
			all.Fail(s.spec.Repo.Locate(o.path), "the report could not be read: "+err.Error(), "")
		}
		all.Errors = append(all.Errors, report.Errors...)
		for _, r := range report.Results {
			if r.Outcome == result.Skipped && (r.Name() == r.Scope || r.Name() == "") {
				continue // no test, but a mark that a class was skipped or cut short, which a confirming run need not repeat
			}
			r.FlakyFails = log.flakesFail
			if len(s.spec.Rules) > 0 || r.Fails() { // else the class can tell nothing that matters
				annotate(&all, r, classes.find(testClasses(o.module), methodOf(r.Test)))
			}
			merge(&all, r)
		}
	}
	failed := len(log.failures) > 0 || all.Errors != nil || slices.ContainsFunc(all.Results, (*result.Result).Fails)
	// The exit code alone will not do, since -fn and maven.test.failure.ignore make it 0.
	return &result.Unit{Name: unitName, Results: all.Results, Errors: all.Errors, Clean: code == 0 && !failed}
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

// merge adds a result. Two modules' classes of one name are one scope, so a test
// keeps only the tags of both: one's tag must not excuse or skip the other.
func merge(all *result.Builder, r *result.Result) {
	if first := all.Find(r.Test, r.Project); first != nil {
		first.Tags = common(first.Tags, r.Tags)
	}
	all.Repeat(r)
}
