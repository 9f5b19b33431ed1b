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

var errMissingKeys = errors.New(`it lacks RSpec's "examples" and "summary"`)

// Read reads a report of one run.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	recognised := d.readDocument()
	if err := d.json.CloseAs(recognised, errMissingKeys); err != nil {
		return result.Report{}, err
	}
	d.addExamples()
	d.checkSummary()
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	examples        []entry
	messages        scan.Text
	messageHasError bool // a message tells of an error, which old versions do not count
	summary         struct {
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

// readDocument reads the top level, and reports whether it is RSpec's.
func (d *reader) readDocument() bool {
	var hasList, hasExample bool
	for key := range d.json.Object() {
		switch key {
		case "examples":
			hasList = true
			for range d.json.Array() {
				isExample := d.readExample()
				hasExample = hasExample || isExample
			}
		case "messages":
			for range d.json.Array() {
				d.readMessage()
			}
		case "summary":
			d.json.Decode(&d.summary)
		}
	}

	hasAllKeys := hasList && d.summary.Examples != nil
	return hasExample || hasAllKeys
}

// readExample reads an item of examples, and reports whether it looks like one of RSpec's.
func (d *reader) readExample() bool {
	var e example
	if !d.json.Decode(&e) {
		return false
	}

	r := e.result()
	d.examples = append(d.examples, entry{Result: r, position: e.position()})
	if meaning := e.errorOutsideTest(); meaning != "" {
		d.Fail(r.Scope, r.Name()+" "+meaning, e.failure().Text())
	}
	d.json.LimitCount(d.Len() + len(d.examples))
	return e.FullDescription != ""
}

func (d *reader) readMessage() {
	var message string
	d.json.Decode(&message)
	d.messages.Add(message + "\n")

	isHookError := strings.Contains(message, "An error occurred in a")
	isLoadError := strings.Contains(message, "An error occurred while loading")
	if isHookError || isLoadError {
		d.messageHasError = true
	}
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

// checkSummary records what the summary and the messages say went wrong, and the examples do not show.
func (d *reader) checkSummary() {
	failed := 0
	for _, r := range d.Results {
		if r.Fails() {
			failed++
		}
	}
	if d.summary.Outside > 0 || d.messageHasError {
		d.Fail("", "the run failed outside its examples", d.messages.String())
	}

	switch {
	case d.summary.Examples == nil:
		d.Fail("", "the report has no summary, so the run did not end", "")
	case d.summary.Failures > failed:
		d.Fail("", fmt.Sprintf("the report counts %d failures, but lists %d", d.summary.Failures, failed), "")
	}
}
