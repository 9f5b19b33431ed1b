// Package gojson reads the event stream of "go test -json".
package gojson

import (
	"bytes"
	"fmt"

	"sickbay/internal/report/scan"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Line is one line of the stream. "go doc test2json" describes the fields.
type Line struct {
	Action      string
	Package     string
	Test        string
	Output      string
	Elapsed     float64 // seconds
	ImportPath  string  // of a build, in place of Package
	FailedBuild string
	Key, Value  string // of t.Attr
}

// Text is the Action of a line that is no event, which Output then holds.
const Text = "text"

// Ends reports whether the event is the result of its test or package.
func (e Line) Ends() bool {
	return e.Action == "pass" || e.Action == "fail" || e.Action == "skip"
}

// eventStarts are the ways in which the go command starts an event.
var eventStarts = [][]byte{[]byte(`{"Time":"`), []byte(`{"Action":"`), []byte(`{"ImportPath":"`)}

// An eventParser reads lines. It decodes each into the same value, since the decoder would move a new one to the heap.
type eventParser struct{ decoded Line }

// parse reads one line. Stray text is harmless, but a damaged event is an error.
func (p *eventParser) parse(line []byte) (Line, error) {
	if e, ok := p.decode(line); ok {
		return e, nil
	}

	for _, start := range eventStarts {
		// Standard error, sent to the same file, can leave text before an event.
		if i := bytes.Index(line, start); i >= 0 {
			if e, ok := p.decode(line[i:]); ok {
				return e, nil
			}
			if !jsontext.Value(line[i:]).IsValid() {
				return Line{}, fmt.Errorf("an event is damaged, or %w", scan.ErrTruncated)
			}
		}

		endsWithinStart := len(line) > 0 && bytes.HasPrefix(start, line)
		if endsWithinStart {
			return Line{}, scan.ErrTruncated
		}
	}
	return Line{Action: Text, Output: string(line) + "\n"}, nil
}

// decode returns the event that a line holds, and whether it holds one and nothing else.
func (p *eventParser) decode(line []byte) (e Line, ok bool) {
	p.decoded = Line{}
	err := json.Unmarshal(line, &p.decoded, jsontext.AllowInvalidUTF8(true))
	return p.decoded, err == nil && p.decoded.Action != ""
}
