// Package junit reads JUnit XML. The format has no standard, so this file reads
// the structure that all producers share, and dialect.go what each means by it.
package junit

import (
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a report whose root is testsuites or testsuite.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{xml: scan.NewXML(r)}
	d.xml.OnComment = d.recordErrorComment
	d.Fragment = d.xml.Root() == "testsuite"
	d.readSuite(nil)
	d.nestGoTests()
	d.recordUnstarted()
	d.joinLabels()
	return d.Report, d.xml.Close()
}

// A reader builds the report of one document.
type reader struct {
	result.Builder
	xml *scan.XML

	lastSuite string   // the name of the suite that was entered last
	specFile  string   // Cypress names the file only on a suite before the others.
	unstarted []string // Playwright's tests that are skipped for no stated reason
}

// A suite is a testsuite or testsuites element.
type suite struct {
	parent               *suite
	name, file, hostname string
	dialect              dialect
	hasID                bool   // Playwright gives its root one, even if empty
	countsWarnings       bool   // as PHPUnit did before version 10
	separator            string // between titles, in sickbay's own report
	label                string // likewise only there

	failures, errors int32 // as its header claims
	problems, cases  int32 // as found, in nested suites too
}

// readSuite reads the testsuite or testsuites element just entered. The root has no parent.
func (d *reader) readSuite(parent *suite) {
	x := d.xml
	s := &suite{
		parent:   parent,
		name:     strings.TrimSpace(x.SharedAttr("name")),
		file:     x.SharedAttr("file"),
		hostname: x.SharedAttr("hostname"),
		hasID:    x.HasAttr("id"),
		failures: scan.Count(x.Attr("failures")),
		errors:   scan.Count(x.Attr("errors")),
	}
	d.detectDialect(s)
	if s.name != d.lastSuite {
		d.Section()
		d.lastSuite = s.name
	}

	for name := range x.Children() {
		switch name {
		case "testsuite", "testsuites":
			d.readSuite(s)
		case "testcase":
			c := d.readCase()
			s.cases++
			s.problems += c.problems()
			d.add(s, &c)
		case "error", "failure":
			f := d.readFailure()
			s.problems++
			d.Fail(s.name, "the suite failed outside its tests", f.Text())
		case "properties":
			d.readProperties(s.applyProperty)
		}
		x.LimitCount(d.Len())
	}

	d.checkCounts(s)
	s.addToParent()
}

// checkCounts uses a suite's header as an alarm: cases are what is counted, but a
// failure that the header claims and no case explains is still a failure.
func (d *reader) checkCounts(s *suite) {
	claimed := s.failures + s.errors
	if s.dialect.countsTwice() {
		claimed = max(s.failures, s.errors)
	}
	overflowed := claimed < 0
	if claimed > s.problems || overflowed {
		message := fmt.Sprintf("the report counts %d failures and %d errors, but its cases show %d",
			s.failures, s.errors, s.problems)
		d.Fail(s.name, message, "")
		s.problems = claimed // Or else the suites around this one would report the same.
		return
	}

	isVitestFile := s.dialect == vitest && s.parent != nil
	if isVitestFile && s.cases == 0 {
		d.Fail(s.name, "the file has no results, so it did not run", "")
	}
}

// addToParent adds what was found in a suite to the suite around it, whose header counts that too.
func (s *suite) addToParent() {
	if s.parent == nil {
		return
	}
	s.parent.problems += s.problems
	s.parent.cases += s.cases
	if s.dialect.countsTwice() {
		s.parent.dialect = s.dialect
	}
}

func (d *reader) readProperties(each func(name, value string)) {
	for range d.xml.Children() {
		each(d.xml.SharedAttr("name"), d.xml.Attr("value"))
	}
}
