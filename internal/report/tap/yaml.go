package tap

import (
	"strings"
	"time"

	"sickbay/internal/report/scan"
)

// diagnostics are what a point's YAML block says. Many blocks are not valid
// YAML, so they are read a line at a time, for a few keys of the top level.
type diagnostics struct {
	message, detail string
	duration        time.Duration
	location        string // "file:line:column"

	failureType string // from node:test
	suite       bool   // the point is a group, even if it has no subtest
	exited      bool   // the point is a process, which ended with an exit code
	killed      bool   // or by a signal
}

// A block is a YAML block while it is being read.
type block struct {
	indent    int    // of its "---"
	keyIndent int    // of its keys, or 0 before the first
	key       string // the one whose value is being read

	message, detail scan.Text
}

// readYAMLLine reads a line of the open block, and reports whether it was one.
func (d *reader) readYAMLLine(indent int, line string) bool {
	b := d.yaml
	text := line[indent:]
	switch {
	case text == "":
		return true
	case text == "..." && indent <= b.indent:
		d.endYAML()
		return true
	case indent <= d.last.indent: // its end was left out
		d.endYAML()
		return false
	}

	if b.keyIndent == 0 {
		b.keyIndent = indent
	}
	if indent <= b.keyIndent {
		b.key, text, _ = strings.Cut(text, ":")
		text = scalar(text)
		d.setField(b.key, text)
	}
	if b.key == "message" || b.key == "error" {
		b.message.Add(text + "\n")
	}
	if b.key != "source" { // it quotes assertions that did not fail, which a guard's pattern would match
		b.detail.Add(line[min(indent, b.keyIndent):] + "\n")
	}
	return true
}

// setField takes in a key of the block's top level, for the last point.
func (d *reader) setField(key, value string) {
	p := d.last
	switch key {
	case "duration_ms":
		p.duration = parseDuration(value + "ms")
		d.node = true // This key gives away node:test.
	case "location":
		p.location = value
	case "failureType":
		p.failureType = value
	case "type":
		p.suite = value == "suite"
	case "exitCode":
		p.exited = true
	case "signal":
		p.killed = strings.HasPrefix(value, "SIG")
	}
}

func (d *reader) endYAML() {
	if p := d.last; !p.ok {
		p.message = d.yaml.message.String()
		p.detail = d.yaml.detail.String()
	}
	d.yaml = nil
}

// scalar returns the value after a key without its quotes, or "" if it is on the lines below.
func scalar(s string) string {
	s = strings.TrimSpace(s)
	if isQuoted(s) {
		return s[1 : len(s)-1]
	}
	startsBlock := strings.Trim(s, "|>+-") == ""
	if startsBlock {
		return ""
	}
	return s
}

func isQuoted(s string) bool {
	if len(s) < len(`""`) || s[0] != s[len(s)-1] {
		return false
	}
	return s[0] == '\'' || s[0] == '"'
}

// source returns the file and line of the location.
func (g *diagnostics) source() (file string, line int32) {
	file = g.location[:max(strings.LastIndexByte(g.location, ':'), 0)]
	if i := strings.LastIndexByte(file, ':'); i >= 0 {
		return scan.Clip(file[:i]), scan.Count(file[i+1:])
	}
	return "", 0
}
