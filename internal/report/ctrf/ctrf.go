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

var errKeys = errors.New(`it lacks CTRF's "results" with their "tool", "summary" and "tests"`)

// Read reads a report from any producer.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	if err := d.json.CloseAs(d.document(), errKeys); err != nil {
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

// document reads the top level, and reports whether it is CTRF.
func (d *reader) document() bool {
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
				d.tests()
			}
		}
	}
	return hasTests && (d.summary.Passed != nil || hasTool && len(d.Results) > 0)
}

func (d *reader) tests() {
	for range d.json.Array() {
		var t test
		if !d.json.Decode(&t) {
			return
		}
		r := t.result()
		if trouble := t.trouble(r); trouble != "" {
			d.Fail(r.Scope, r.Name()+" "+trouble, t.failure().Text())
		}
		if d.Add(r); d.Len() > scan.MaxTests {
			d.json.Fail(scan.ErrTooMany)
		}
	}
}

// checkSummary uses the summary as an alarm. Some producers count a test that passed on a retry as failed.
func (d *reader) checkSummary() {
	shown := 0
	for _, r := range d.Results {
		if r.FailedAnAttempt() {
			shown++
		}
	}
	if s := d.summary; s.Failed > shown || s.Other > shown-s.Failed {
		d.Fail("", fmt.Sprintf("the report counts %d failed tests and %d of another status, but lists %d", s.Failed, s.Other, shown), "")
	}
}
