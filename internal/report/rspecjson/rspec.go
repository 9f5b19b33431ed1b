// Package rspecjson reads the output of rspec --format json.
package rspecjson

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errKeys = errors.New(`it lacks RSpec's "examples" and "summary"`)

// Read reads a report of one run.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	if err := d.json.CloseAs(d.document(), errKeys); err != nil {
		return result.Report{}, err
	}
	d.addExamples()
	d.checkSummary()
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	examples []entry
	messages scan.Text
	warned   bool // a message tells of an error, which old versions do not count
	summary  struct {
		Examples *int `json:"example_count"`
		Failures int  `json:"failure_count"`
		Outside  int  `json:"errors_outside_of_examples_count"`
	}
}

// An entry is a result that has no ordinal yet.
type entry struct {
	*result.Result
	position []int32
}

// document reads the top level, and reports whether it is RSpec's.
func (d *reader) document() (recognized bool) {
	hasExamples := false
	for key := range d.json.Object() {
		switch key {
		case "examples":
			hasExamples = true
			for range d.json.Array() {
				recognized = d.example() || recognized
			}
		case "messages":
			for range d.json.Array() {
				d.message()
			}
		case "summary":
			d.json.Decode(&d.summary)
		}
	}
	return recognized || hasExamples && d.summary.Examples != nil
}

// example reads an item of examples, and reports whether it is one.
func (d *reader) example() bool {
	var e example
	if !d.json.Decode(&e) {
		return false
	}
	r := e.result()
	d.examples = append(d.examples, entry{r, e.position()})
	if trouble := e.trouble(); trouble != "" {
		d.Fail(r.Scope, r.Name()+" "+trouble, e.failure().Text())
	}
	if d.Len()+len(d.examples) > scan.MaxTests {
		d.json.Fail(scan.ErrTooMany)
	}
	return e.FullDescription != ""
}

func (d *reader) message() {
	var message string
	d.json.Decode(&message)
	d.messages.Add(message + "\n")
	d.warned = d.warned || strings.Contains(message, "An error occurred in a") || strings.Contains(message, "An error occurred while loading")
}

// addExamples numbers equal descriptions in the order of the source, so that a
// random order cannot swap them. The results stay in the order in which they ran.
func (d *reader) addExamples() {
	byPosition := func(a, b entry) int { return slices.Compare(a.position, b.position) }
	for _, e := range slices.SortedStableFunc(slices.Values(d.examples), byPosition) {
		d.Add(e.Result)
	}
	for i, e := range d.examples {
		d.Results[i] = e.Result
	}
}

func (d *reader) checkSummary() {
	failed := 0
	for _, r := range d.Results {
		if r.Fails() {
			failed++
		}
	}
	if d.summary.Outside > 0 || d.warned {
		d.Fail("", "the run failed outside its examples", d.messages.String())
	}
	switch {
	case d.summary.Examples == nil:
		d.Fail("", "the report has no summary, so the run did not end", "")
	case d.summary.Failures > failed:
		d.Fail("", fmt.Sprintf("the report counts %d failures, but lists %d", d.summary.Failures, failed), "")
	}
}
