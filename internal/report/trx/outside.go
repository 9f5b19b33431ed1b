package trx

import (
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/xunit"
)

// TRX has no place for a fixture. Adapters book its failure to the tests that
// use it, invent a test for it, or only warn of it.

var (
	fixtureMessage = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join([]string{
			`(?i:(?:class|assembly) (?:initiali[sz]\w+|cleanup) method)`, // MSTest
			`^OneTimeSetUp:`, `^(?i:setup|teardown) failed for test fixture`, // NUnit
		}, "|"))
	})
	fixtureName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[(?:Test (?:\w+ )?Cleanup Failure|(?:\S+ )?(?:Class|Assembly)(?:Initialize|Cleanup)\])`)
	})
	invalidMessage = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join([]string{
			`^Method \S+ has wrong signature`,                                            // MSTest
			`^(?:No arguments were provided|(?:Not enough|Too many) arguments provided)`, // NUnit
			`^(?:Method is not public|No suitable constructor was found)`,                // NUnit
		}, "|"))
	})
)

// errorOutsideTest says what an execution reports besides a test's own outcome, if anything.
func (e *execution) errorOutsideTest(class string) string {
	switch {
	case e.status == "PassedButRunAborted":
		return "passed, but the run was aborted"
	case e.outcome() != result.Failed:
		return ""
	case e.status != "Failed" && e.status != "Timeout":
		return "did not run to its end: its outcome is " + e.status
	case fixtureName().MatchString(e.name):
		return "is not a test, but stands for a failure outside tests"
	case fixtureMessage().MatchString(e.failure.Message) || xunit.FixtureFailed(class, e.failure):
		return "failed in a shared fixture"
	case invalidMessage().MatchString(e.failure.Message):
		return "is not a valid test, and never ran"
	case len(e.inner) > 0 && !e.hasInner(result.Failed):
		return "failed, although none of its inner results did"
	case e.ordered && e.hasInner(result.Skipped):
		return "stopped at a failure, so later tests did not run"
	}
	return ""
}
