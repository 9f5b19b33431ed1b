package junit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/gojson"
	"sickbay/internal/report/scan"
)

// Producers report an error outside tests by inventing a case for it, or by
// booking it to a test that was near. Either would let a rule excuse it.

// inventedName matches the names that producers give to invented cases.
var inventedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`TestMain`, `\[(?:build|setup) failed\]`, // Go converters
		`\[(?:Synchronized|Report)?(?:Before|After)Suite\].*`, `\[DeferCleanup \(Suite\)\].*`, // Ginkgo
		`initializationError`, `executionError`, `classMethod`, `failed to execute tests`, // Gradle, JUnit 4
		`(?:setUp|tearDown)(?:Class|Module)(?: \(.*\))?`,                                  // unittest
		`.*"(?:before|after) (?:all|each)" hook.*`, `Uncaught error outside test suite.*`, // Mocha
		`An uncaught error was detected outside of a test.*`,        // Cypress
		`.*Test execution failure: could be caused by test hooks.*`, // jest-junit
		`(?:setup|teardown)_(?:file|suite) failed`,                  // Bats
		`\(unhandled error\)`, `\(worker crashed\)`,                 // Bun
	}, "|") + `)$`)
})

var inventedClasses = []string{
	"Test suite failed to run", "vitest unhandled errors", "unittest.loader._FailedTest", "unittest.suite._ErrorHolder",
}

// isInvented reports whether a case stands for no single test.
func isInvented(dialect dialect, s *suite, c *testcase) bool {
	switch {
	case dialect == nodeTest && c.isNamedAfterScript():
		return true // Even as a pass, such a case means that the file reported no test.
	case dialect == pytest && c.name == "":
		return true // This is the test that an interrupt cut short.
	case len(c.failures) == 0:
		return false
	case dialect == pytest:
		isCollectionError := c.class == "" && strings.HasPrefix(c.failures[0].Message, "collection ")
		return c.class == "pytest" || isCollectionError
	case dialect == goTest && c.name == "Failure":
		return true
	case dialect == bun && c.name == "(unnamed)":
		return true // This is a beforeAll or an afterAll.
	case dialect == phpUnit && isInventedByPHPUnit(c):
		return true
	case dialect == sickbay:
		return s.name == OwnErrors
	}

	namedAfterSuite := c.name == s.name && c.class == s.name // as for a class or file that failed to load
	if c.name == "" || namedAfterSuite {
		return true
	}
	return slices.Contains(inventedClasses, c.class) || inventedName().MatchString(c.name)
}

// isNamedAfterScript reports whether a case has the name of the script that it is from.
func (c *testcase) isNamedAfterScript() bool {
	return isScript(c.name) && (c.file == "" || strings.HasSuffix(c.file, c.name))
}

// recordInvented records the error that an invented case stands for.
func (d *reader) recordInvented(s *suite, c *testcase) {
	message := cmp.Or(c.name, "a case with no name") + " is not a test, but stands for a failure outside tests"
	d.Fail(cmp.Or(c.class, s.name), message, scan.Clip(c.failureText()))
}

// A sign is text by which a failure shows that it is not only the test's own.
type sign struct {
	dialect dialect // generic for a sign that holds in all
	text    *regexp.Regexp
	meaning string // It follows the test's name in the message.
}

var signs = sync.OnceValue(func() []sign {
	const (
		crashed       = "crashed its process, so other tests may not have run"
		sharedFixture = `(?:scope=.(?:session|package|module|class)|def set_?[uU]p_?(?:[cC]lass|[mM]odule))`
	)
	newSign := func(in dialect, pattern, meaning string) sign {
		return sign{dialect: in, text: regexp.MustCompile(pattern), meaning: meaning}
	}
	return []sign{
		newSign(pytest, `^failed on teardown`, "was followed by a teardown error"),
		newSign(pytest, `worker '[^']*' crashed while running`, crashed),
		newSign(pytest, `(?s)^failed on setup.*`+sharedFixture, "failed in a shared fixture"),
		newSign(playwright, `worker process exited unexpectedly`, crashed),
		newSign(playwright, `"(?:before|after)All" hook timeout`, "failed in a shared hook"),
		newSign(nodeTest, `^(?:hookFailed|cancelledByParent)`, "failed in a hook or never ran"),
		newSign(mocha, "Because this error occurred during an? `[a-z ]+` hook", "failed in a hook, so later tests did not run"),
		newSign(goTest, `^No test result found`, "never ended"),
		newSign(generic, `^test abort|Test crashed with signal|Instrumentation run failed`, crashed),
	}
})

// CTest writes these as skips, and fails the run for them.
var ctestNotRun = []string{"Unable to find executable", "Required Files Missing", "Fixture dependency failed"}

// recordErrorsBookedToTest records any error outside tests that the case of a real test reports.
func (d *reader) recordErrorsBookedToTest(dialect dialect, s *suite, c *testcase) {
	scope := cmp.Or(c.class, s.name)
	if slices.Contains(ctestNotRun, c.skipReason) {
		d.Fail(scope, c.name+" never ran", c.skipReason)
	}
	if len(c.failures) == 0 {
		return
	}

	text := c.failureText()
	if meaning := meaningBeyondTest(dialect, text); meaning != "" {
		d.Fail(scope, c.name+" "+meaning, scan.Clip(text))
	}
}

// failureText returns all that a case's failures say.
func (c *testcase) failureText() string {
	var parts []string
	for _, f := range c.failures {
		parts = append(parts, f.Message, f.Detail)
	}
	return strings.Join(parts, "\n")
}

// meaningBeyondTest says what else went wrong with a failure, or returns "" if the failure is only the test's own.
func meaningBeyondTest(dialect dialect, text string) string {
	if dialect == goTest {
		if gojson.Crashed(text) {
			return "ended its process, so later tests did not run"
		}
		if strings.Contains(text, "=== RUN") && !strings.Contains(text, "--- FAIL") {
			return "never ended"
		}
	}

	for _, s := range signs() {
		applies := s.dialect == dialect || s.dialect == generic
		if applies && s.text.MatchString(text) {
			return s.meaning
		}
	}
	return ""
}

// maxErrorComments bounds the errors that comments can add.
const maxErrorComments = 1000

// recordErrorComment takes in an XML comment. One that starts with "Error: " is
// node:test's only trace of a missed coverage threshold or a late rejection.
func (d *reader) recordErrorComment(text string) {
	if strings.HasPrefix(text, "Error: ") && len(d.Errors) < maxErrorComments {
		d.Fail("", "the runner reported an error outside tests", text)
	}
}

// recordUnstarted records an error for the tests that Playwright skipped for no stated reason.
// Its old versions do not mark deliberate skips. With no failure to blame, they are taken as such.
func (d *reader) recordUnstarted() {
	if len(d.unstarted) > 0 && slices.ContainsFunc(d.Results, (*result.Result).Fails) {
		d.Fail("", fmt.Sprintf("%d of the tests never ran", len(d.unstarted)), strings.Join(d.unstarted, "\n"))
	}
}
