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
	if err := scan.Lines(r, d.line); err != nil {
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

	open   []*stream // from the top level to the innermost subtest
	last   *point    // the point that diagnostics would belong to
	yaml   *block    // the one being read
	held   int       // points at every level
	notOK  int       // those of them that say "not ok"
	bailed bool
}

func (d *reader) line(raw []byte) error {
	line := strings.TrimRight(string(raw), " \t\r")
	text := strings.TrimLeft(line, " \t")
	indent := len(line) - len(text)
	if d.yaml == nil || !d.yamlLine(indent, line) {
		d.tapLine(indent, text)
	}
	switch {
	case len(d.open) > scan.MaxDepth:
		return scan.ErrTooDeep
	case d.held+d.Len() > scan.MaxTests:
		return scan.ErrTooMany
	}
	return nil
}

func (d *reader) tapLine(indent int, text string) {
	const bail = "Bail out!"
	if p := parsePoint(text); p != nil {
		d.last, p.indent, p.heading = p, indent, d.heading
		d.place(p, d.at(indent))
		return
	}
	if planned, ok := parsePlan(text); ok {
		s := d.at(indent)
		s.plans, s.planned, d.last = s.plans+1, planned, nil
		return
	}
	switch {
	case len(text) >= len(bail) && strings.EqualFold(text[:len(bail)], bail):
		d.Fail("", "the run bailed out", scan.Clip(text[len(bail):]))
		d.bailed, d.last = true, nil
	case strings.HasPrefix(text, "#"):
		d.comment(indent, strings.TrimSpace(text[1:]))
	case text == "}" && d.closeBrace(indent):
	case d.last == nil || indent <= d.last.indent:
	case text == "---":
		d.yaml = &block{indent: indent}
	default:
		d.last.explain(text)
	}
}

// parsePlan reads a line such as "1..3" or "1..0 # SKIP no network".
func parsePlan(text string) (planned int, ok bool) {
	rest, ok := strings.CutPrefix(text, "1..")
	count, _, _ := strings.Cut(rest, "#")
	if count = strings.TrimSpace(count); !ok || !isNumber(count) {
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
	d.await(d.at(0), nil)
}
