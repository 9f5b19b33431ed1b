package xunit

import (
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// readTest reads the element just entered.
func (d *reader) readTest(project string) {
	x := d.xml
	r := &result.Result{
		Test:    Identify(x.SharedAttr("type"), x.Attr("method"), x.Attr("name")),
		Project: project,
		File:    x.SharedAttr("source-file"),
		Line:    scan.Count(x.Attr("source-line")),
	}

	status := x.SharedAttr("result")
	duration := scan.Seconds(x.Attr("time"))
	failure := d.readDetails(r)
	r.Attempts = []result.Attempt{{Duration: duration}}

	switch status {
	case "Pass":
		r.Outcome = result.Passed
	case "Skip", "NotRun": // the second is an explicit test that nobody asked for
		r.Outcome = result.Skipped
	default:
		d.failed++
		r.Attempts[0].Failures = []result.Failure{failure.Or(result.Failure{Message: "result: " + status})}
		if FixtureFailed(r.Scope, failure) {
			d.Fail(r.Scope, r.Name()+" failed in a shared fixture", failure.Text())
		}
	}
	r.Attempts[0].Outcome = r.Outcome
	d.Add(r) // arguments are shortened, so different rows can look alike
}

// readDetails reads a test's children into r, and returns its failure.
func (d *reader) readDetails(r *result.Result) (f result.Failure) {
	x := d.xml
	for child := range x.Children() {
		switch child {
		case "failure":
			f = d.readFailure()
		case "source-file":
			r.File = x.Text()
		case "source-line":
			r.Line = scan.Count(x.Text())
		case "traits":
			for range x.Children() {
				r.Tags = append(r.Tags, Tag(x.SharedAttr("name"), x.SharedAttr("value")))
				x.LimitCount(d.Len() + len(r.Tags))
			}
		}
	}
	return f
}

func (d *reader) readFailure() (f result.Failure) {
	kind := d.xml.Attr("exception-type")
	for child := range d.xml.Children() {
		switch child {
		case "message":
			f.Message = d.xml.Text()
		case "stack-trace":
			f.Detail = d.xml.Text()
		}
	}
	if !strings.Contains(f.Message, kind) {
		f.Message = scan.Clip(strings.TrimSuffix(kind+": "+f.Message, ": "))
	}
	return f
}
