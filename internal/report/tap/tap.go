// Package tap reads the Test Anything Protocol. The point that names a subtest
// comes after it, so lines are first gathered into a tree and then judged.
package tap

import (
	"io"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads one stream. Lines that are not TAP are taken for logs.
func Read(r io.Reader) (result.Report, error) {
	root := &stream{}
	d := &reader{open: []*stream{root}}
	if err := scan.Lines(r, d.readLine); err != nil {
		return result.Report{}, err
	}
	d.finish()
	moveBatsTimings(root.points)
	d.judge(root, group{})
	d.checkNumbers(root)
	d.checkSummary()
	if d.Len() > scan.MaxTests {
		return result.Report{}, scan.ErrTooMany
	}
	return d.Report, nil
}

type reader struct {
	result.Builder
	producer

	open       []*stream // from the top level to the innermost subtest
	last       *point    // the point that diagnostics would belong to
	yaml       *block    // the one being read
	pointCount int       // points at every level
	notOK      int       // those of them that say "not ok"
	bailed     bool
}

func (d *reader) readLine(raw []byte) error {
	line := strings.TrimRight(string(raw), " \t\r")
	text := strings.TrimLeft(line, " \t")
	indent := len(line) - len(text)

	wasYAML := false
	if d.yaml != nil {
		wasYAML = d.readYAMLLine(indent, line)
	}
	if !wasYAML {
		d.readTAPLine(indent, text)
	}

	switch {
	case len(d.open) > scan.MaxDepth:
		return scan.ErrTooDeep
	case d.pointCount+d.Len() > scan.MaxTests:
		return scan.ErrTooMany
	}
	return nil
}

// readTAPLine reads a line that is outside any YAML block.
func (d *reader) readTAPLine(indent int, text string) {
	if p := parsePoint(text); p != nil {
		p.indent = indent
		p.heading = d.heading
		d.last = p
		d.addPoint(p, d.streamAt(indent))
		return
	}
	if planned, ok := parsePlan(text); ok {
		s := d.streamAt(indent)
		s.plans++
		s.planned = planned
		d.last = nil
		return
	}
	if reason, ok := parseBailOut(text); ok {
		d.Fail("", "the run bailed out", scan.Clip(reason))
		d.bailed = true
		d.last = nil
		return
	}
	if comment, ok := strings.CutPrefix(text, "#"); ok {
		d.readComment(indent, strings.TrimSpace(comment))
		return
	}
	if text == "}" && d.closeBrace(indent) {
		return
	}

	belongsToLastPoint := d.last != nil && indent > d.last.indent
	if !belongsToLastPoint {
		return
	}
	if text == "---" {
		d.yaml = &block{indent: indent}
	} else {
		d.last.addToLog(text)
	}
}

// parseBailOut reads a line such as "Bail out! No database", in any case.
func parseBailOut(text string) (reason string, ok bool) {
	const prefix = "Bail out!"
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return "", false
	}
	return text[len(prefix):], true
}

// parsePlan reads a line such as "1..3" or "1..0 # SKIP no network".
func parsePlan(text string) (planned int, ok bool) {
	rest, ok := strings.CutPrefix(text, "1..")
	if !ok {
		return 0, false
	}
	count, _, _ := strings.Cut(rest, "#")
	count = strings.TrimSpace(count)
	if !isNumber(count) {
		return 0, false
	}
	return int(scan.Count(count)), true
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// finish ends all that is still open when the input does.
func (d *reader) finish() {
	if d.yaml != nil {
		d.Fail("", "the report ends in the middle of a YAML block", "")
		d.endYAML()
	}
	d.setEndedSubtest(d.streamAt(0), nil)
}
