package nunit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// NUnit 2's format is also written by Pester, and by later NUnits on request. It has the same tree as the later format,
// in other words. This file puts each node into the later words, so that one set of rules judges both.

// readVersion2 reads the test-results element just entered.
func (d *reader) readVersion2() {
	x := d.xml
	claimedFailed := int(scan.Count(x.Attr("errors"))) + int(scan.Count(x.Attr("failures")))
	claimedInvalid := scan.Count(x.Attr("invalid"))
	d.CountsFailures = true

	d.readVersion2Results(&node{})

	switch {
	case len(d.Errors) > 0:
		return // Those may be what the counters mean.
	case claimedFailed > d.failed:
		d.Fail("", uncountedFailures(claimedFailed-d.failed), "")
	case claimedInvalid > 0:
		d.Fail("", fmt.Sprintf("the report counts tests that are not valid, and shows none: %d", claimedInvalid), "")
	}
}

// readVersion2Results reads the suites and cases in the element just entered.
func (d *reader) readVersion2Results(suite *node) {
	for child := range d.xml.Children() {
		switch child {
		case "test-suite":
			d.readVersion2Suite(suite)
		case "test-case":
			d.readVersion2Case(suite)
		}
		d.xml.LimitCount(d.Len())
	}
}

// typesOfMethods are the types of the suites that hold the rows of one method.
var typesOfMethods = []string{"ParameterizedTest", "ParameterizedMethod", "GenericMethod", "Theory"}

// childSummary starts the message of a suite that only sums up its tests.
const childSummary = "One or more child tests"

func (d *reader) readVersion2Suite(parent *node) {
	s := d.readVersion2Attributes(parent)
	s.holdsRows = slices.Contains(typesOfMethods, d.xml.Attr("type"))

	failedBefore := d.failed
	errorsBefore := len(d.Errors)
	for child := range d.xml.Children() {
		switch child {
		case "results":
			d.readVersion2Results(s)
		case "failure":
			s.failure = d.readFailure()
			s.site = siteOfSuiteFailure(s.failure.Message)
		default:
			d.readDetail(s, child)
		}
	}

	if meaning := s.errorInSuite(d.failed > failedBefore, len(d.Errors) > errorsBefore); meaning != "" {
		d.Fail(s.name, meaning, s.failure.Text())
	}
}

// siteOfSuiteFailure says where a suite's failure arose. NUnit 2 itself writes one only for a fixture's setup.
func siteOfSuiteFailure(message string) string {
	switch {
	case strings.Contains(message, "TearDown :"):
		return "TearDown"
	case strings.HasPrefix(message, childSummary):
		return "Child"
	}
	return "SetUp"
}

// parentFailed matches the message of a test that never ran because of a setup around it, from NUnit 2 and from Pester.
var parentFailed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:TestFixture|Parent )SetUp failed|This test should run but it did not)`)
})

func (d *reader) readVersion2Case(suite *node) {
	c := d.readVersion2Attributes(suite)
	duration := scan.Seconds(d.xml.Attr("time"))
	for child := range d.xml.Children() {
		if child == "failure" {
			c.status = "Failed"
		}
		d.readDetail(c, child)
	}
	if parentFailed().MatchString(c.failure.Message) {
		c.site = "Parent"
	}
	d.addCase(c, identifyVersion2(c.name, suite), duration)
}

// readVersion2Attributes reads the attributes of the element just entered.
func (d *reader) readVersion2Attributes(parent *node) *node {
	x := d.xml
	n := &node{parent: parent, name: x.Attr("name"), tags: slices.Clip(parent.tags)}

	switch state := x.SharedAttr("result"); state {
	case "":
		n.status = statusWithoutResult(x.SharedAttr("executed"), x.SharedAttr("success"))
	case "Success":
		n.status = "Passed"
	case "Ignored", "Skipped", "Inconclusive":
		n.status = "Skipped"
	case "NotRunnable":
		n.status = "Failed"
		n.invalid = true
	case "Failure":
		n.status = "Failed"
	case "Error", "Cancelled":
		n.status = "Failed"
		n.label = state
		n.site = "Child" // A suite takes these states from its tests.
	default:
		n.status = "Failed"
		n.label = "result: " + state
	}
	return n
}

// statusWithoutResult returns the status of a node from NUnit 2.4 or earlier, which has only these two attributes.
func statusWithoutResult(executed, success string) string {
	switch {
	case strings.EqualFold(executed, "false"):
		return "Skipped"
	case strings.EqualFold(success, "true"):
		return "Passed"
	case success == "":
		return ""
	}
	return "Failed"
}

// identifyVersion2 splits the full name of a case into its fixture, its method and its arguments.
func identifyVersion2(fullName string, suite *node) result.Test {
	method := ""
	for ; suite.holdsRows; suite = suite.parent {
		method = suite.name
	}

	prefix, namesFixture := prefixFromSuites(fullName, suite)
	if !namesFixture {
		// Arguments and prose may have dots of their own.
		beforeArguments, _, _ := strings.Cut(fullName[len(prefix):], "(")
		dottedName, _, _ := strings.Cut(beforeArguments, " ")
		prefix += dottedName[:strings.LastIndex(dottedName, ".")+1]
	}

	title, params := splitName(fullName[len(prefix):], strings.TrimPrefix(method, prefix))
	return result.Test{Scope: strings.TrimSuffix(prefix, "."), Path: []string{title}, Params: params}
}

// prefixFromSuites returns the start of a full name that the suites around its case spell out, with its last dot.
// It also reports whether the innermost of those suites is a part of that.
func prefixFromSuites(fullName string, suite *node) (prefix string, hasInnermost bool) {
	if suite.parent == nil {
		return "", false
	}
	outer, _ := prefixFromSuites(fullName, suite.parent)

	// NUnit gives a suite only its own name, and Pester gives it the whole path.
	for _, candidate := range []string{outer + suite.name + ".", suite.name + "."} {
		if len(candidate) > len(outer) && strings.HasPrefix(fullName, candidate) {
			return candidate, true
		}
	}
	return outer, false
}
