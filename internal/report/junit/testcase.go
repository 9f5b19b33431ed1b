package junit

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A testcase is the element as written, before its dialect is applied.
type testcase struct {
	name, class, file string
	line              int32
	duration          time.Duration
	tags              []string

	failures  []result.Failure // of the attempt that the case is about
	earlier   []result.Attempt // failed attempts before it
	later     []result.Attempt // failed reruns after it
	errorType string           // of its error element, if it has one
	flaky     bool             // passed on a retry of which nothing was kept

	skipped              bool
	skipType, skipReason string
	skipDeclared         bool // Playwright: the source asks for the skip
}

// readCase reads the testcase element just entered.
func (d *reader) readCase() testcase {
	x := d.xml
	c := testcase{
		name:     strings.TrimSpace(x.Attr("name")),
		class:    strings.TrimSpace(cmp.Or(x.SharedAttr("classname"), x.SharedAttr("class"))),
		file:     x.SharedAttr("file"),
		line:     scan.Count(x.Attr("line")),
		duration: x.SecondsAttr("time"),
	}
	status := x.SharedAttr("status")
	resultStatus := x.SharedAttr("result")

	for name := range x.Children() {
		switch name {
		case "failure":
			c.failures = append(c.failures, d.readFailure())
		case "error":
			c.errorType = x.SharedAttr("type")
			c.failures = append(c.failures, d.readFailure())
		case "flakyFailure", "flakyError":
			c.earlier = append(c.earlier, d.readFailedAttempt())
		case "rerunFailure", "rerunError":
			c.later = append(c.later, d.readFailedAttempt())
		case "skipped":
			c.readSkip(x)
		case "properties":
			d.readProperties(c.applyProperty)
		case "testcase", "testsuite":
			x.Fail(fmt.Errorf("the testcase %q has a %s inside it, which is not JUnit XML", c.name, name))
		}
		x.LimitCount(int(c.problems()))
	}

	c.applyStatus(status)
	c.applyStatus(resultStatus)
	return c
}

// readSkip reads a skipped element. A failure that sickbay muted is written as a skip, and is read as the failure.
func (c *testcase) readSkip(x *scan.XML) {
	c.skipType = x.SharedAttr("type")
	c.skipReason = x.Attr("message")
	if message, muted := result.CutMuted(c.skipReason); muted {
		c.failures = append(c.failures, result.Failure{Message: message, Detail: x.Text()})
		return
	}
	c.skipped = true
}

func (c *testcase) applyProperty(name, value string) {
	if _, muted := result.CutMuted(name); muted { // Playwright's annotation
		c.failures = append(c.failures, result.Failure{Message: value})
	}
	switch strings.ToLower(name) {
	case "skip", "fixme":
		c.skipDeclared = true
	case "tag", "tags", "category", "marker":
		for _, tag := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' }) {
			c.tags = append(c.tags, result.Tag(tag))
		}
	}
}

// applyStatus applies the attribute that some producers use in place of child elements.
func (c *testcase) applyStatus(status string) {
	switch strings.ToLower(status) {
	case "", "run", "completed", "pass", "passed", "success", "ok":
		return // The child elements decide.
	case "notrun", "disabled", "skip", "skipped", "suppressed", "ignored", "pending", "todo", "untested":
		c.skipped = true
	case "flaky":
		c.flaky = true
	default: // an unknown status is never a pass
		if len(c.failures) == 0 {
			c.failures = []result.Failure{{Message: "status: " + status}}
		}
	}
}

// problems counts what a header may count as a failure or an error.
func (c *testcase) problems() int32 {
	return int32(len(c.failures) + len(c.earlier) + len(c.later))
}

// result returns the outcome and attempts, and an empty path to append to. A failure beats a skip, and a skip a pass.
func (c *testcase) result() *result.Result {
	own := result.Attempt{Outcome: result.Passed, Duration: c.duration, Failures: c.failures}
	switch {
	case len(c.failures) > 0 || len(c.later) > 0:
		own.Outcome = result.Failed
	case c.skipped:
		own.Outcome = result.Skipped
	}

	block := &resultBlock{result: result.Result{File: c.file, Line: c.line, Tags: c.tags}}
	r := &block.result
	r.Path = block.path[:0]
	r.Attempts = append(block.attempts[:0], c.earlier...)
	r.Attempts = append(r.Attempts, own)
	r.Attempts = append(r.Attempts, c.later...)

	r.Outcome = result.Retried(r.Attempts)
	if c.flaky && r.Outcome == result.Passed {
		r.Outcome = result.Flaky
	}
	return r
}

func (d *reader) readFailedAttempt() result.Attempt {
	duration := d.xml.SecondsAttr("time")
	return result.Attempt{Outcome: result.Failed, Duration: duration, Failures: []result.Failure{d.readFailure()}}
}

// readFailure reads the failure or error element just entered.
func (d *reader) readFailure() result.Failure {
	kind := d.xml.Attr("type")
	message := scan.Clip(d.xml.Attr("message"))
	f := result.Failure{Message: message, Detail: d.xml.Text()}

	// The type goes before the message, unless it is there already or the detail says everything.
	hasOnlyDetail := message == "" && f.Detail != ""
	if !strings.Contains(message, kind) && !hasOnlyDetail {
		f.Message = strings.TrimSuffix(kind+": "+message, ": ")
	}
	return f
}

// A resultBlock is a result with room for the one attempt and the one title that most have.
// A report can hold millions of results, and one allocation for each is much cheaper than three.
type resultBlock struct {
	result   result.Result
	attempts [1]result.Attempt
	path     [1]string
}
