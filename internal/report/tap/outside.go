package tap

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// inventedTitle matches the titles of points that stand for no single test.
var inventedTitle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`"(?:before|after) (?:all|each)" hook`, `^Uncaught error outside test suite`, // Mocha
		`^(?:setup|teardown)_(?:file|suite) failed`, // Bats
		`^plan != count$`, `^test exited without ending`, // tape
		`^test unfinished$`, `^timeout!$`, // node-tap
		`^(?:Uncaught exception|Unhandled rejection|No tests found) in `, `\b(?:before|after|after\.always) hook$`, // AVA
	}, "|"))
})

// errorOutsideTest says what a point reports besides a test's own outcome, if anything.
func (d *reader) errorOutsideTest(p *point, r *result.Result, subtestFailed bool) string {
	failed := r.Outcome == result.Failed
	switch {
	case p.missing && d.bailed:
		return ""
	case p.missing:
		return "is a subtest that never ended"
	case !failed && subtestFailed:
		return "is ok, although its subtest is not"
	case !failed:
		return ""
	case inventedTitle().MatchString(r.Title()):
		return "is not a test, but stands for a failure outside tests"
	case p.killed || p.exited && !subtestFailed:
		return "is a process that failed outside its tests"
	case p.failedByItself():
		return ""
	case p.failureType != "" && p.failureType != "subtestsFailed" && !p.exited:
		return "failed in a hook or a group, or never ran"
	case !p.isTest() && !subtestFailed:
		return "failed, although none of its subtests did"
	}
	return ""
}

// checkPlan reports whether a stream has one plan, and met it.
func (d *reader) checkPlan(s *stream, g group) bool {
	var problem string
	switch {
	case s.plans == 0:
		problem = "has no plan, so it may have been cut short"
	case s.plans > 1:
		problem = "has more than one plan; give each stream its own file"
	case s.planned != len(s.points):
		problem = fmt.Sprintf("has the plan 1..%d, but ran %d", s.planned, len(s.points))
	default:
		return true
	}

	subject := "the report "
	if s.indent > 0 {
		subject = strings.TrimSpace("the subtest "+result.Test{Path: g.titles}.Name()) + " "
	}
	if !d.bailed { // which says it all
		d.Fail(g.scope, subject+problem, "")
	}
	return false
}

// checkNumbers catches a point that is repeated in place of a missing one.
// Points may come in any order. node:test numbers those of files apart from the rest.
func (d *reader) checkNumbers(s *stream) {
	if d.node || len(d.Errors) > 0 {
		return
	}

	seen := make([]bool, len(s.points))
	for i, p := range s.points {
		if p.number != "" {
			i = int(scan.Count(p.number)) - 1
		}
		if 0 <= i && i < len(seen) {
			seen[i] = true
		}
	}

	if i := slices.Index(seen, false); i >= 0 {
		d.Fail("", fmt.Sprintf("the report has no result for test %d of its plan", i+1), "")
	}
}
