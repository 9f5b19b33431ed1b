package nunit

import (
	"strings"

	"sickbay/internal/core/result"
)

// errorOutsideTest says what a case reports besides its own outcome, if anything.
func (n *node) errorOutsideTest() string {
	switch {
	case n.parent.neverStarted():
		return "" // the suite says it once for all its tests
	case n.invalid:
		return "is not a valid test, and never ran"
	case n.label == "Cancelled":
		return "was cancelled"
	case n.outcome() == result.Failed && n.blamesOneTimeSetUp():
		return "failed in a one-time setup"
	}
	return ""
}

func (n *node) blamesOneTimeSetUp() bool {
	return n.site == "Parent" || strings.HasPrefix(n.failure.Message, "OneTimeSetUp:")
}

// errorInSuite says what a suite reports besides the failures of its tests, if
// anything. A suite inherits the status of its children, so some of that is news
// only if no test in it failed and no error in it was recorded.
func (n *node) errorInSuite(testsFailed, hasErrors bool) string {
	switch {
	case n.parent.neverStarted():
		return ""
	case n.invalid:
		return "the suite is not valid, so its tests never ran"
	case n.label == "Cancelled" && !hasErrors:
		return "the run was cancelled"
	case n.status == "" || n.outcome() != result.Failed:
		return ""
	case n.site == "SetUp":
		return "a one-time setup failed"
	case n.site == "TearDown" || strings.Contains(n.failure.Message, "TearDown :"):
		return "a one-time teardown failed"
	case n.label == "Error" && n.site != "Child", !testsFailed && !hasErrors:
		return "the suite failed outside its tests"
	}
	return ""
}

// neverStarted reports whether n or a suite around it failed before its first test.
func (n *node) neverStarted() bool {
	for ; n != nil; n = n.parent {
		setUpFailed := n.site == "SetUp" && n.status == "Failed"
		if n.invalid || setUpFailed {
			return true
		}
	}
	return false
}
