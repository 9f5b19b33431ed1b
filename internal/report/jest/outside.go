package jest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// beforeAll matches the stack of an error that Jest copied from that hook to
// each test of its group. Once the hook has awaited, the stack no longer tells.
var beforeAll = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`\n +at (?:\w+\.)?beforeAll \(|_callCircusHook .*\n(?:.*processTicks.*\n)?.* _runTestsForDescribeBlock`)
})

// checkSharedFailure records an error if what r failed with is not its own.
func (d *reader) checkSharedFailure(r *result.Result) {
	for _, f := range r.Attempts[len(r.Attempts)-1].Failures {
		switch {
		case strings.Contains(f.Message, "Unexpected .only modifier"):
			d.Fail(r.Scope, r.Name()+" is marked .only, so other tests did not run", f.Text())
			return
		case beforeAll().MatchString(f.Detail):
			d.Fail(r.Scope, r.Name()+" failed in a shared hook", f.Text())
			return
		}
	}
}

// saysBroken reports whether a file's message, in which Jest also repeats the
// failures of its tests, has more than those.
func saysBroken(message string) bool { return strings.Contains(message, "Test suite failed to run") }

// totals are what the files show, to hold against the summary.
type totals struct {
	failedTests, failedFiles, failedGroups int
	onlyListed, failedOverSnapshot         bool
}

// checkOutsideTests looks for errors outside tests. It has to wait until the top level has shown which runner this is.
func (d *reader) checkOutsideTests() {
	sum := addUp(d.files)
	for _, f := range d.files {
		if message := f.errorOutsideTests(d.run.isJest, sum.failedTests > 0); message != "" {
			d.Fail(f.name, message, f.message)
		}
	}
	d.checkRun(sum)

	if len(d.Errors) > 0 {
		return // The counters would only say it again.
	}
	if claim := d.run.unexplained(sum, len(d.files)); claim != "" {
		d.Fail("", claim, "")
	}
}

func addUp(files []*file) totals {
	var sum totals
	for _, f := range files {
		sum.failedTests += f.failed
		sum.failedGroups += f.groups.failed
		if f.failed > 0 {
			sum.failedFiles++
		}
		sum.onlyListed = sum.onlyListed || f.onlyListed
		sum.failedOverSnapshot = sum.failedOverSnapshot || f.failedOverSnapshot
	}
	return sum
}

var knownFileStatuses = []string{"", "passed", "failed", "focused", "skipped", "pending"}

// errorOutsideTests says what went wrong in a file besides its tests, or returns "".
func (f *file) errorOutsideTests(isJest, anyTestFailed bool) string {
	// Jest repeats the failures of tests in the message, but Vitest has one only for another error.
	hasVitestError := !isJest && f.message != ""
	failedWithoutTest := f.status == "failed" && f.failed == 0
	switch {
	case f.broken || hasVitestError || failedWithoutTest:
		return "the file failed outside its tests"
	case !f.hasList:
		return "the file has no list of tests"
	case !slices.Contains(knownFileStatuses, f.status):
		return fmt.Sprintf("the file has no known outcome (status: %.40q)", f.status)
	case isJest: // In Jest, "pending" is a deliberate skip.
		return ""
	case f.pending > 0:
		return fmt.Sprintf("%d of the file's tests never ran", f.pending)
	case f.tests == 0 && anyTestFailed: // With no failure to bail out on, it is a file that is allowed to be empty.
		return "the file has no results, so it did not run"
	}
	return ""
}

// checkRun records what went wrong with the run as a whole.
func (d *reader) checkRun(sum totals) {
	if sum.onlyListed {
		d.Fail("", "the report lists tests that were not run", "")
	}
	if d.run.interrupted {
		d.Fail("", "the run was interrupted", "")
	}

	snapshots := d.run.snapshot
	if !snapshots.Failure {
		return
	}
	if snapshots.Obsolete > 0 || snapshots.ObsoleteFiles > 0 {
		d.Fail("", "obsolete snapshots failed the run", "")
	} else if !sum.failedOverSnapshot {
		d.Fail("", "snapshots failed the run, but no test failed over one", "")
	}
}

// unexplained returns a failure that the summary claims and the files do not show.
func (s *summary) unexplained(sum totals, files int) string {
	switch {
	case s.failedTests > sum.failedTests:
		return fmt.Sprintf("the report counts %d failed tests, but lists %d", s.failedTests, sum.failedTests)
	case s.brokenSuites > 0:
		return fmt.Sprintf("%d of the files failed outside their tests", s.brokenSuites)
	case s.isJest && s.failedSuites > sum.failedFiles:
		return fmt.Sprintf("the report counts %d failed files, but lists %d", s.failedSuites, sum.failedFiles)
	case s.isJest && s.suites > files && sum.failedTests > 0:
		return fmt.Sprintf("%d of the files never ran", s.suites-files)
	// This counter is Vitest's only trace of a group's failed hook. Old versions
	// count just such groups, and new ones also every suite around a failed test.
	case !s.isJest && s.failedSuites > 0 && s.failedSuites != sum.failedFiles+sum.failedGroups:
		return "a group failed outside its tests, as in a beforeAll or afterAll hook"
	case s.success != nil && !*s.success && sum.failedTests == 0:
		return "the report says that the run failed, but no test did"
	}
	return ""
}

// A groupCounter counts the groups that hold a failed test. It takes tests in
// the order of their source, so that it can tell apart most groups of equal name.
type groupCounter struct {
	failed  int
	open    []string // the groups around the last test
	counted int      // how many of them are in failed
}

// add takes in the next test, by the groups around it and whether it failed.
func (c *groupCounter) add(groups []string, failed bool) {
	// The outer groups that this test shares with the last one need not be counted again.
	shared := 0
	for shared < min(c.counted, len(groups)) && groups[shared] == c.open[shared] {
		shared++
	}

	c.open = groups
	c.counted = shared
	if failed {
		c.failed += len(groups) - shared
		c.counted = len(groups)
	}
}
