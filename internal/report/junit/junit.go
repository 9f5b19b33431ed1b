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
	d.xml.OnComment = d.comment
	d.Fragment = d.xml.Root() == "testsuite"
	d.suite(nil)
	d.finish()
	return d.Report, d.xml.Close()
}

type reader struct {
	result.Builder
	xml *scan.XML

	lastSuite string
	specFile  string   // Cypress names the file only on a suite before the others
	unstarted []string // Playwright's tests that are skipped for no stated reason
}

// A suite is a testsuite or testsuites element.
type suite struct {
	parent               *suite
	name, file, hostname string
	dialect              dialect
	separator            string // between titles, in sickbay's own report

	failures, errors int32 // as its header claims
	problems, cases  int32 // as found, in nested suites too
}

// suite reads the element just entered.
func (d *reader) suite(parent *suite) {
	x := d.xml
	s := &suite{
		parent:   parent,
		name:     strings.TrimSpace(x.SharedAttr("name")),
		file:     x.SharedAttr("file"),
		hostname: x.SharedAttr("hostname"),
		failures: scan.Count(x.Attr("failures")),
		errors:   scan.Count(x.Attr("errors")),
	}
	d.enter(s)
	if s.name != d.lastSuite {
		d.Section()
		d.lastSuite = s.name
	}
	for name := range x.Children() {
		switch name {
		case "testsuite", "testsuites":
			d.suite(s)
		case "testcase":
			c := d.testcase()
			s.cases++
			s.problems += c.problems()
			d.add(s, &c)
		case "error", "failure":
			f := d.failure()
			s.problems++
			d.Fail(s.name, "the suite failed outside its tests", f.Text())
		case "properties":
			d.properties(s.property)
		}
		if d.Len() > scan.MaxTests {
			x.Fail(scan.ErrTooMany)
		}
	}
	d.leave(s)
}

// leave uses a suite's header as an alarm: cases are what is counted, but a
// failure that the header claims and no case explains is still a failure.
func (d *reader) leave(s *suite) {
	claimed := s.failures + s.errors
	if s.dialect.countsTwice() {
		claimed = max(s.failures, s.errors)
	}
	switch {
	case claimed > s.problems || claimed < 0:
		d.Fail(s.name, fmt.Sprintf("the report counts %d failures and %d errors, but its cases show %d", s.failures, s.errors, s.problems), "")
		s.problems = claimed // the suites around this one have the same to say
	case s.dialect == vitest && s.parent != nil && s.cases == 0:
		d.Fail(s.name, "the file has no results, so it did not run", "")
	}
	if s.parent != nil {
		s.parent.problems += s.problems
		s.parent.cases += s.cases
		if s.dialect.countsTwice() {
			s.parent.dialect = s.dialect
		}
	}
}

func (d *reader) properties(each func(name, value string)) {
	for range d.xml.Children() {
		each(d.xml.SharedAttr("name"), d.xml.Attr("value"))
	}
}
