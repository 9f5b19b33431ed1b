package nunit

import (
	"strings"

	"sickbay/internal/core/result"
)

// caseTrouble says what a case reports besides its own outcome, if anything.
func (n *node) caseTrouble() string {
	switch {
	case n.parent.neverStarted():
		return "" // the suite says it once for all its tests
	case n.invalid:
		return "is not a valid test, and never ran"
	case n.label == "Cancelled":
		return "was cancelled"
	case n.outcome() == result.Failed && (n.site == "Parent" || strings.HasPrefix(n.failure.Message, "OneTimeSetUp:")):
		return "failed in a one-time setup"
	}
	return ""
}

// suiteTrouble says what a suite reports besides the failures of its tests, if
// anything. A suite inherits the status of its children, so some of that is news
// only if no test in it failed and no error in it was recorded.
func (n *node) suiteTrouble(testsFailed, explained bool) string {
	switch {
	case n.parent.neverStarted():
		return ""
	case n.invalid:
		return "the suite is not valid, so its tests never ran"
	case n.label == "Cancelled" && !explained:
		return "the run was cancelled"
	case n.status == "" || n.outcome() != result.Failed:
		return ""
	case n.site == "SetUp":
		return "a one-time setup failed"
	case n.site == "TearDown" || strings.Contains(n.failure.Message, "TearDown :"):
		return "a one-time teardown failed"
	case n.label == "Error" && n.site != "Child", !testsFailed && !explained:
		return "the suite failed outside its tests"
	}
	return ""
}

// neverStarted reports whether n or a suite around it failed before its first test.
func (n *node) neverStarted() bool {
	return n != nil && (n.invalid || n.site == "SetUp" && n.status == "Failed" || n.parent.neverStarted())
}
