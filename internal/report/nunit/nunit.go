// Package nunit reads the XML of NUnit 3 and later.
package nunit

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a report whose root is test-run.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{xml: scan.NewXML(r)}
	d.xml.Root()
	planned := int(scan.Count(d.xml.Attr("testcasecount")))
	d.suite(&node{})
	// A filter also leaves fewer results than tests, so the count alone shows nothing.
	if d.stopsOnError && d.failed > 0 && len(d.Results) < planned {
		d.Fail("", "the run stopped at its first failure, so later tests did not run", "")
	}
	return d.Report, d.xml.Close()
}

type reader struct {
	result.Builder
	xml *scan.XML

	failed       int // tests
	stopsOnError bool
}

// suite reads the test-run or test-suite just entered.
func (d *reader) suite(parent *node) {
	x := d.xml
	s := d.enter(parent)
	scope := cmp.Or(s.fullName, s.name)
	if x.Attr("type") == "Assembly" || x.Name() == "test-run" {
		scope = s.name // the full name is a path
	}
	failed, errors, claimed := d.failed, len(d.Errors), int(scan.Count(x.Attr("failed")))
	for child := range x.Children() {
		d.child(s, child)
		d.limit()
	}
	failed, explained := d.failed-failed, len(d.Errors) > errors
	if meaning := s.suiteTrouble(failed > 0, explained); meaning != "" {
		d.Fail(scope, meaning, s.failure.Text())
	} else if claimed > failed && !explained {
		d.Fail(scope, fmt.Sprintf("the report counts more failed tests than it shows, by %d", claimed-failed), "")
	}
}

func (d *reader) child(s *node, name string) {
	x := d.xml
	switch name {
	case "test-suite":
		d.suite(s)
	case "test-case":
		d.testCase(s)
	case "command-line": // only NUnit's own runners write this
		d.CountsFailures = true
	case "settings":
		for range x.Children() {
			if x.Attr("name") == "StopOnError" && strings.EqualFold(x.Attr("value"), "true") {
				d.stopsOnError = true
			}
		}
	case "errors": // from the logger for dotnet test
		for range x.Children() {
			d.Fail(s.name, "the runner reported an error outside tests", x.Text())
			d.limit()
		}
	default:
		d.detail(s, name)
	}
}

func (d *reader) limit() {
	if d.Len() > scan.MaxTests {
		d.xml.Fail(scan.ErrTooMany)
	}
}
