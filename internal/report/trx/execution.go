package trx

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
	"sickbay/internal/report/xunit"
)

// An execution is a child of Results, whatever its kind: a test, a row of
// data, or a parent that sums up its inner results.
type execution struct {
	id, name, row string
	status        string
	duration      time.Duration
	failure       result.Failure
	inner         []*execution
	ordered       bool // the inner results are a list of tests, which may stop at a failure
}

// executions appends the children of Results or InnerResults to all.
func (d *reader) executions(all []*execution) []*execution {
	for range d.xml.Children() {
		all = append(all, d.execution())
		d.held++
		d.limit(d.held)
	}
	return all
}

func (d *reader) execution() *execution {
	x := d.xml
	e := &execution{
		id:       strings.ToLower(x.Attr("testId")),
		name:     x.Attr("testName"),
		row:      x.Attr("dataRowInfo"),
		status:   cmp.Or(x.SharedAttr("outcome"), "Error"), // the old runner leaves out this default
		duration: timeSpan(x.Attr("duration")),
		ordered:  x.Name() == "TestResultAggregation",
	}
	for child := range x.Children() {
		switch child {
		case "Output":
			e.failure = d.errorInfo()
		case "InnerResults":
			e.inner = d.executions(e.inner)
		}
	}
	return e
}

func (d *reader) errorInfo() (f result.Failure) {
	for child := range d.xml.Children() {
		if child == "ErrorInfo" {
			f.Message, f.Detail = d.pair("Message", "StackTrace")
		}
	}
	return f
}

// timeSpan reads "hh:mm:ss.fffffff". What it cannot read is 0.
func timeSpan(s string) time.Duration {
	hours, rest, _ := strings.Cut(s, ":")
	minutes, seconds, _ := strings.Cut(rest, ":")
	total := 60*scan.Seconds(hours).Seconds() + scan.Seconds(minutes).Seconds()
	return scan.Duration(60*total+scan.Seconds(seconds).Seconds(), time.Second)
}

func (e *execution) outcome() result.Outcome {
	switch e.status {
	case "Passed", "PassedButRunAborted", "Completed", "Warning":
		return result.Passed
	case "NotExecuted", "Inconclusive", "Pending":
		return result.Skipped
	}
	return result.Failed
}

func (e *execution) has(inner result.Outcome) bool {
	return slices.ContainsFunc(e.inner, func(e *execution) bool { return e.outcome() == inner })
}

// add records an execution, or else its inner ones, so that no row counts twice.
func (d *reader) add(e *execution) {
	def := d.definitions[e.id]
	test := xunit.Identify(def.class, def.method, e.name)
	if e.row != "" && test.Params == "" {
		test.Params = " (Data Row " + e.row + ")" // as later versions name it
	}
	if meaning := e.outside(def.class); meaning != "" {
		d.Fail(def.class, test.Name()+" "+meaning, e.failure.Text())
	}
	attempt := result.Attempt{Outcome: e.outcome(), Duration: e.duration}
	if attempt.Outcome == result.Failed {
		d.failed++
		attempt.Failures = []result.Failure{e.failure.Or(result.Failure{Message: "outcome: " + e.status})}
	}
	for _, inner := range e.inner {
		d.add(inner)
	}
	if len(e.inner) == 0 {
		// Rows can share both ID and name, and nothing marks a retry.
		d.Add(&result.Result{Test: test, Tags: slices.Clip(def.tags), Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}})
	}
}
