package junit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// phpUnitErrored is PHPUnit's exit code for a run in which a test threw, and did not just fail an assertion.
const phpUnitErrored = 2

// phpUnitRisky matches the types of error that PHPUnit 9 and earlier write for a risky test, which does not fail the run.
var phpUnitRisky = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^PHPUnit[\\_]Framework[\\_](?:` + strings.Join([]string{
		`RiskyTestError`, `OutputError`, `UnintentionallyCoveredCodeError`,
		`CoveredCodeNotExecutedException`, `MissingCoversAnnotationException`,
	}, "|") + `)$`)
})

// phpUnitAfterClass matches the failure of any method that runs after a class's tests.
var phpUnitAfterClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\S+::\w+\s+Exception in \S+::\w+\s`)
})

// isPHPUnitClass reports whether the suite just entered is one of PHPUnit's test classes.
func (d *reader) isPHPUnitClass(s *suite) bool {
	return strings.HasSuffix(s.file, ".php") && d.xml.HasAttr("assertions")
}

// applyPHPUnit takes in what one of PHPUnit's cases with an error says of the run.
func (d *reader) applyPHPUnit(s *suite, c *testcase) {
	if c.errorType == "" {
		return
	}
	if len(c.failures) == 1 && phpUnitRisky().MatchString(c.errorType) {
		c.failures = nil
		return
	}
	if !slices.Contains(d.FailureCodes, phpUnitErrored) {
		d.FailureCodes = append(d.FailureCodes, phpUnitErrored)
	}

	// PHPUnit 9 books the error of setUpBeforeClass to the first test, which took no time since it never started.
	if s.countsWarnings && s.cases == 1 && c.duration == 0 {
		d.Fail(c.class, c.name+" never started, as when its class's setup fails", c.failures[0].Text())
	}
}

// isInventedByPHPUnit reports whether a failed case stands for a class's teardown, or a data provider that gave no rows.
func isInventedByPHPUnit(c *testcase) bool {
	if c.class == "" && (c.name == "Error" || c.name == "Warning") {
		return true
	}
	return c.name == "tearDownAfterClass" || phpUnitAfterClass().MatchString(c.failures[0].Detail)
}
