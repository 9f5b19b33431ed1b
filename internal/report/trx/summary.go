package trx

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/report/scan"
)

// A summary is what the ResultSummary element claims.
type summary struct {
	outcome  string
	counted  int // failures, by its counters
	restated int // failures, by messages that only name a failed test
}

// failureCounters are the attributes of the Counters element that count something other than a pass or a skip.
var failureCounters = []string{
	"failed", "error", "timeout", "aborted", "passedButRunAborted", "notRunnable", "disconnected", "inProgress",
}

// platformFailed is the exit code of Microsoft.Testing.Platform for failed
// tests. It logs every other code in the same words, and those are errors.
const (
	platformFailed        = 2
	platformFailedMessage = "Exit code indicates failure: '2'"
)

// xunitFailedMessage is what xUnit.net's adapter logs, as an error, for each failed test.
var xunitFailedMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[xUnit\.net [^\]]*\] .* \[FAIL\]$`)
})

// readSummary reads the ResultSummary element.
func (d *reader) readSummary() {
	x := d.xml
	d.summary.outcome = cmp.Or(x.Attr("outcome"), "Error")
	for child := range x.Children() {
		switch child {
		case "Counters":
			for _, name := range failureCounters {
				d.summary.counted += int(scan.Count(x.Attr(name)))
			}
		case "RunInfos":
			for range x.Children() {
				d.readRunInfo()
				d.xml.LimitCount(d.Len())
			}
		}
	}
}

// readRunInfo reads a message about the run. A dead test host leaves no other
// trace beside a failed test, so an error counts unless it is known to be harmless.
func (d *reader) readRunInfo() {
	level := d.xml.Attr("outcome")
	text := d.xml.Text()
	namesFailedTest := xunitFailedMessage().MatchString(text)

	// An adapter may only warn of a failed fixture, so this comes before the level is looked at.
	if fixtureMessage().MatchString(text) && !namesFailedTest {
		d.Fail("", "a shared fixture failed", text)
		return
	}
	if isHarmless(level) {
		return
	}

	switch {
	case namesFailedTest:
		d.summary.restated++
	case strings.HasPrefix(text, platformFailedMessage):
		d.FailureCodes = []int{platformFailed}
		d.summary.restated = max(d.summary.restated, 1)
	default:
		d.Fail("", "the runner reported an error outside tests", text)
	}
}

// isHarmless reports whether the outcome of a run or a message tells of no failure.
func isHarmless(outcome string) bool {
	switch outcome {
	case "Completed", "Passed", "Warning", "Inconclusive":
		return true
	}
	return false
}

// checkSummary uses the summary as an alarm for what no result or error explains.
func (d *reader) checkSummary() {
	if len(d.Errors) > 0 {
		return
	}

	s := d.summary
	claimed := max(s.counted, s.restated)
	endedProperly := s.outcome == "" || s.outcome == "Failed" || isHarmless(s.outcome)
	switch {
	case claimed > d.failed:
		d.Fail("", fmt.Sprintf("the report counts more failed tests than it shows, by %d", claimed-d.failed), "")
	case s.outcome == "Failed" && d.failed == 0:
		d.Fail("", "the run failed, although none of its tests did", "")
	case !endedProperly:
		d.Fail("", "the run did not end properly: its outcome is "+s.outcome, "")
	}
}
