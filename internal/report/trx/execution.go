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

// appendExecutions appends the children of Results or InnerResults to all.
func (d *reader) appendExecutions(all []*execution) []*execution {
	for range d.xml.Children() {
		all = append(all, d.readExecution())
		d.executionCount++
		d.xml.LimitCount(d.executionCount)
	}
	return all
}

func (d *reader) readExecution() *execution {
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
			e.failure = d.readErrorInfo()
		case "InnerResults":
			e.inner = d.appendExecutions(e.inner)
		}
	}
	return e
}

func (d *reader) readErrorInfo() (f result.Failure) {
	for child := range d.xml.Children() {
		if child == "ErrorInfo" {
			f.Message, f.Detail = d.readPair("Message", "StackTrace")
		}
	}
	return f
}

// timeSpan reads "hh:mm:ss.fffffff". What it cannot read is 0.
func timeSpan(s string) time.Duration {
	hours, rest, _ := strings.Cut(s, ":")
	minutes, seconds, _ := strings.Cut(rest, ":")
	number := func(field string) float64 { return scan.Seconds(field).Seconds() }

	const minutesPerHour, secondsPerMinute = 60, 60
	totalMinutes := minutesPerHour*number(hours) + number(minutes)
	return scan.Duration(secondsPerMinute*totalMinutes+number(seconds), time.Second)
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

// hasInner reports whether one of the inner results has an outcome.
func (e *execution) hasInner(outcome result.Outcome) bool {
	return slices.ContainsFunc(e.inner, func(inner *execution) bool { return inner.outcome() == outcome })
}

// add records an execution, or else its inner ones, so that no row counts twice.
func (d *reader) add(e *execution) {
	def := d.definitions[e.id]
	test := xunit.Identify(def.class, def.method, e.name)
	if e.row != "" && test.Params == "" {
		test.Params = " (Data Row " + e.row + ")" // as later versions name it
	}
	if meaning := e.errorOutsideTest(def.class); meaning != "" {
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
		d.Add(&result.Result{
			Test:     test,
			Tags:     slices.Clip(def.tags),
			Outcome:  attempt.Outcome,
			Attempts: []result.Attempt{attempt},
		})
	}
}
