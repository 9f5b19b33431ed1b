package junit

import (
	"io"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// What sickbay's own merged report adds to the format, so that it reads back as it was written.
const (
	// OwnRoot is the name of its root element.
	OwnRoot = "sickbay"
	// OwnErrors is the name of the suite that holds what blocks besides failed tests.
	OwnErrors = "sickbay: outside tests"
	// OwnSeparator is the property of a suite that holds the text between titles.
	OwnSeparator = "sickbay.separator"
	// OwnLabel is the property of a suite that holds the label under which its tests ran.
	OwnLabel = "sickbay.label"
)

// IsOwn reports whether a document is such a report.
func IsOwn(r io.Reader) bool {
	x := scan.NewXML(r)
	return x.Root() == "testsuites" && x.Attr("name") == OwnRoot
}

// identifyOwn reads the names in sickbay's own report, whose suites say what is between their titles.
func identifyOwn(s *suite, c *testcase, r *result.Result) {
	r.Scope = c.class
	r.Project = s.hostname
	r.Label = s.label
	switch s.separator {
	case result.StyleGo.Separator():
		identifyGo(c, r)
	case result.StylePython.Separator():
		name, params := result.SplitParams(c.name)
		r.Path = strings.Split(name, s.separator)
		r.Params = params
		r.Style = result.StylePython
	default:
		r.Path = strings.Split(c.name, result.StyleArrow.Separator())
		title, params := result.SplitParams(r.Title())
		r.Path[len(r.Path)-1] = title
		r.Params = params
	}
}

// joinLabels makes one result of those that a test has under several labels, in which any failure stands.
// A label is an execution's, and a report has none.
func (d *reader) joinLabels() {
	if !slices.ContainsFunc(d.Results, func(r *result.Result) bool { return r.Label != "" }) {
		return
	}
	var joined result.Builder
	for _, r := range d.Results {
		r.Label = ""
		joined.Repeat(r)
	}
	d.Results = joined.Results
}
