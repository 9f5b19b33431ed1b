// Package ctrf reads the Common Test Report Format, in version 1 and in the
// drafts before it, which many reporters still write.
package ctrf

import (
	"errors"
	"fmt"
	"io"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errMissingKeys = errors.New(`it lacks CTRF's "results" with their "tool", "summary" and "tests"`)

// Read reads a report from any producer.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	recognised := d.readDocument()
	if err := d.json.CloseAs(recognised, errMissingKeys); err != nil {
		return result.Report{}, err
	}
	d.checkSummary()
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	summary struct {
		Passed *int `json:"passed"`
		Failed int  `json:"failed"`
		Other  int  `json:"other"`
	}
}

// readDocument reads the top level, and reports whether it is CTRF.
func (d *reader) readDocument() bool {
	var hasTests, hasTool bool
	for key := range d.json.Object() {
		if key != "results" {
			continue
		}
		for key := range d.json.Object() {
			switch key {
			case "tool":
				hasTool = true
			case "summary":
				d.json.Decode(&d.summary)
			case "tests":
				hasTests = true
				d.readTests()
			}
		}
	}

	hasSummary := d.summary.Passed != nil
	hasToolAndResults := hasTool && len(d.Results) > 0
	return hasTests && (hasSummary || hasToolAndResults)
}

func (d *reader) readTests() {
	for range d.json.Array() {
		var t test
		if !d.json.Decode(&t) {
			return
		}

		r := t.result()
		if meaning := t.errorOutsideTest(r); meaning != "" {
			d.Fail(r.Scope, r.Name()+" "+meaning, t.failure().Text())
		}
		d.Add(r)
		d.json.LimitCount(d.Len())
	}
}

// checkSummary records an error if the summary counts failures that the tests do not show.
// Some producers count a test that passed on a retry as failed.
func (d *reader) checkSummary() {
	shown := 0
	for _, r := range d.Results {
		if r.FailedAnAttempt() {
			shown++
		}
	}

	// The counters are not added up, since a sum could overflow.
	claimed := d.summary
	if claimed.Failed > shown || claimed.Other > shown-claimed.Failed {
		message := fmt.Sprintf("the report counts %d failed tests and %d of another status, but lists %d",
			claimed.Failed, claimed.Other, shown)
		d.Fail("", message, "")
	}
}
