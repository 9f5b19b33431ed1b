package maven

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// A report gives the error of a teardown as a failure of its test. Only the stack trace tells the two apart.

var (
	// nextException starts the trace of another exception within a failure's detail.
	nextException = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*(Suppressed|Caused by): `)
	})
	// teardownFrame finds the teardowns that no module declares: an extension's, a rule's, a resource's, or those of a
	// class in a jar. Surefire 3 drops JUnit's own frames, and so leaves only the names that JUnit and Spring prescribe.
	teardownFrame = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`\.(after|afterEach|afterTestExecution|afterTestMethod|finished|tear[dD]own|invokeAfterEachMethods)\(|` +
				`RunAfters\.invokeMethod\(|JupiterEngineExecutionContext\.close\(|Failed to close extension context`)
	})
)

// teardownFailure returns the first failure of a failed test that came from a teardown, and reports whether there is one.
func teardownFailure(r *result.Result, declared test) (result.Failure, bool) {
	if !r.Fails() {
		return result.Failure{}, false
	}
	testFrame := cmp.Or(declared.frame, r.Scope+"."+r.Title())
	for _, failure := range r.Failures() {
		if isFromTeardown(failure.Detail, testFrame, declared.teardowns) {
			return failure, true
		}
	}
	return result.Failure{}, false
}

// isFromTeardown reports whether any exception in a failure's detail came from a teardown.
// A teardown that the test itself calls does not count. Methods are named as a stack trace names them.
func isFromTeardown(detail, testFrame string, teardowns []string) bool {
	for _, trace := range nextException().Split(detail, -1) {
		hasFrame := func(method string) bool { return strings.Contains(trace, method+"(") }
		if hasFrame(testFrame) {
			continue
		}
		if slices.ContainsFunc(teardowns, hasFrame) || teardownFrame().MatchString(trace) {
			return true
		}
	}
	return false
}
