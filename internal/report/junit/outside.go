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
	}, "|") + `)$`)
})

var inventedClasses = []string{
	"Test suite failed to run", "vitest unhandled errors", "unittest.loader._FailedTest", "unittest.suite._ErrorHolder",
}

// invented reports whether a case stands for no single test.
func invented(dialect dialect, s *suite, c *testcase) bool {
	switch {
	case dialect == nodeTest && isScript(c.name) && (c.file == "" || strings.HasSuffix(c.file, c.name)):
		return true // even as a pass, a case named after its file means that the file reported no test
	case dialect == pytest && c.name == "":
		return true // the test that an interrupt cut short
	case len(c.failures) == 0:
		return false
	case dialect == pytest:
		return c.class == "pytest" || c.class == "" && strings.HasPrefix(c.failures[0].Message, "collection ")
	case dialect == goTest && c.name == "Failure":
		return true
	case dialect == sickbay:
		return s.name == OwnErrors
	}
	namedAfterSuite := c.name == s.name && c.class == s.name // a class or file that failed to load
	return c.name == "" || namedAfterSuite || slices.Contains(inventedClasses, c.class) || inventedName().MatchString(c.name)
}

type sign struct {
	dialect dialect // generic for a sign that holds in all
	text    *regexp.Regexp
	meaning string
}

// signs are what a failure says when it is not only the test's own.
var signs = sync.OnceValue(func() []sign {
	const crashed = "crashed its process, so other tests may not have run"
	return []sign{
		{pytest, regexp.MustCompile(`^failed on teardown`), "was followed by a teardown error"},
		{pytest, regexp.MustCompile(`worker '[^']*' crashed while running`), crashed},
		{pytest, regexp.MustCompile(`(?s)^failed on setup.*(?:scope=.(?:session|package|module|class)|def set_?[uU]p_?(?:[cC]lass|[mM]odule))`), "failed in a shared fixture"},
		{playwright, regexp.MustCompile(`worker process exited unexpectedly`), crashed},
		{playwright, regexp.MustCompile(`"(?:before|after)All" hook timeout`), "failed in a shared hook"},
		{nodeTest, regexp.MustCompile(`^(?:hookFailed|cancelledByParent)`), "failed in a hook or never ran"},
		{mocha, regexp.MustCompile("Because this error occurred during an? `[a-z ]+` hook"), "failed in a hook, so later tests did not run"},
		{goTest, regexp.MustCompile(`^No test result found`), "never ended"},
		{generic, regexp.MustCompile(`^test abort|Test crashed with signal|Instrumentation run failed`), crashed},
	}
})

// CTest writes these as skips, and fails the run for them.
var ctestNotRun = []string{"Unable to find executable", "Required Files Missing", "Fixture dependency failed"}

// outside records any error outside tests that a case reports, and returns
// whether that is all the case is.
func (d *reader) outside(dialect dialect, s *suite, c *testcase) bool {
	scope := cmp.Or(c.class, s.name)
	var parts []string
	for _, f := range c.failures {
		parts = append(parts, f.Message, f.Detail)
	}
	text := strings.Join(parts, "\n")
	if invented(dialect, s, c) {
		d.Fail(scope, cmp.Or(c.name, "a case with no name")+" is not a test, but stands for a failure outside tests", scan.Clip(text))
		return true
	}
	if slices.Contains(ctestNotRun, c.skipReason) {
		d.Fail(scope, c.name+" never ran", c.skipReason)
	}
	if text == "" {
		return false
	}
	if meaning := explain(dialect, text); meaning != "" {
		d.Fail(scope, c.name+" "+meaning, scan.Clip(text))
	}
	return false
}

func explain(dialect dialect, text string) string {
	if dialect == goTest {
		switch {
		case gojson.Crashed(text):
			return "ended its process, so later tests did not run"
		case strings.Contains(text, "=== RUN") && !strings.Contains(text, "--- FAIL"):
			return "never ended"
		}
	}
	for _, s := range signs() {
		if (s.dialect == dialect || s.dialect == generic) && s.text.MatchString(text) {
			return s.meaning
		}
	}
	return ""
}

// comment reads node:test's only trace of a missed coverage threshold or a late rejection.
func (d *reader) comment(text string) {
	if strings.HasPrefix(text, "Error: ") && len(d.Errors) < maxComments {
		d.Fail("", "the runner reported an error outside tests", text)
	}
}

const maxComments = 1000

func (d *reader) finish() {
	d.nestGoTests()
	// Old versions of Playwright do not mark deliberate skips. With no failure to blame, they are taken as such.
	if len(d.unstarted) > 0 && slices.ContainsFunc(d.Results, (*result.Result).Fails) {
		d.Fail("", fmt.Sprintf("%d of the tests never ran", len(d.unstarted)), strings.Join(d.unstarted, "\n"))
	}
}
