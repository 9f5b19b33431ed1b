// Package nunit reads the XML of NUnit, from version 2 on.
package nunit

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a report whose root is test-run, or NUnit 2's test-results.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{xml: scan.NewXML(r)}
	if d.xml.Root() == "test-results" {
		d.readVersion2()
		return d.Report, d.xml.Close()
	}

	planned := int(scan.Count(d.xml.Attr("testcasecount")))
	d.readSuite(&node{})
	// A filter also leaves fewer results than tests, so the count alone shows nothing.
	stoppedEarly := d.stopsOnError && d.failed > 0 && len(d.Results) < planned
	if stoppedEarly {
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

// readSuite reads the test-run or test-suite just entered.
func (d *reader) readSuite(parent *node) {
	x := d.xml
	s := d.readAttributes(parent)
	scope := cmp.Or(s.fullName, s.name)
	if x.Attr("type") == "Assembly" || x.Name() == "test-run" {
		scope = s.name // The full name is a path.
	}
	claimed := int(scan.Count(x.Attr("failed")))

	failedBefore := d.failed
	errorsBefore := len(d.Errors)
	for child := range x.Children() {
		d.readSuiteChild(s, child)
		x.LimitCount(d.Len())
	}
	failed := d.failed - failedBefore
	hasErrors := len(d.Errors) > errorsBefore

	if meaning := s.errorInSuite(failed > 0, hasErrors); meaning != "" {
		d.Fail(scope, meaning, s.failure.Text())
		return
	}
	if claimed > failed && !hasErrors {
		d.Fail(scope, uncountedFailures(claimed-failed), "")
	}
}

func uncountedFailures(excess int) string {
	return fmt.Sprintf("the report counts more failed tests than it shows, by %d", excess)
}

func (d *reader) readSuiteChild(s *node, name string) {
	x := d.xml
	switch name {
	case "test-suite":
		d.readSuite(s)
	case "test-case":
		d.readCase(s)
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
			x.LimitCount(d.Len())
		}
	default:
		d.readDetail(s, name)
	}
}
