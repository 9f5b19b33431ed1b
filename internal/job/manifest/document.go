package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sickbay/internal/report/charset"

	"github.com/tailscale/hujson"
)

// Limits on the file. docs/reference/manifest.md states them.
const (
	maxBytes = 8 << 20
	maxDepth = 100
)

// A document is the file's syntax tree. It keeps every space and comment, so
// that an edit changes only the lines that it must.
type document struct {
	root          hujson.Value
	newlines      []int // offsets
	lineEnd       string
	byteOrderMark []byte // the UTF-8 byte order mark, if the file has it
}

// parseDocument returns the syntax tree of a file, or else the fault that keeps it from having one.
func parseDocument(data []byte) (*document, *fault) {
	if len(data) > maxBytes {
		const limitMiB = maxBytes >> 20
		message := fmt.Sprintf("the file is larger than the limit of %d MiB; remove entries, or quarantine by tag", limitMiB)
		return nil, &fault{line: 1, message: message}
	}

	text := charset.Decode(data)
	d := &document{lineEnd: "\n"}
	if mark := []byte("\uFEFF"); bytes.HasPrefix(data, mark) {
		d.byteOrderMark = mark
	}
	if bytes.Contains(text, []byte("\r\n")) {
		d.lineEnd = "\r\n"
	}
	if f := d.scanText(text); f != nil {
		return nil, f
	}

	root, err := hujson.Parse(text)
	if err != nil {
		return nil, syntaxFault(text, err)
	}
	d.root = root
	return d, nil
}

// scanText notes where the lines end. It returns a fault for what the parser must not
// be given: text that is not UTF-8, and brackets that nest too deep.
func (d *document) scanText(text []byte) *fault {
	var nesting bracketCounter
	for offset := 0; offset < len(text); {
		c, size := utf8.DecodeRune(text[offset:])
		isInvalid := c == utf8.RuneError && size == 1
		if isInvalid || c == 0 {
			return &fault{line: d.line(offset), message: "the text is not UTF-8; save the file as UTF-8"}
		}
		if c == '\n' {
			d.newlines = append(d.newlines, offset)
		}

		nesting.add(c)
		if nesting.depth > maxDepth {
			message := fmt.Sprintf("brackets nest deeper than the limit of %d; close them", maxDepth)
			return &fault{line: d.line(offset), message: message}
		}
		offset += size
	}
	return nil
}

// A bracketCounter follows how deep the brackets outside strings nest, in text that need not be valid JSON.
type bracketCounter struct {
	depth    int
	inString bool
	escaped  bool // The last character was a backslash that escapes the next.
}

func (b *bracketCounter) add(c rune) {
	switch c {
	case '\n':
		b.inString = false // No string spans lines, so a stray quote, as in a comment, counts only for its own.
	case '"':
		if !b.escaped {
			b.inString = !b.inString
		}
	case '[', '{':
		if !b.inString {
			b.depth++
		}
	case ']', '}':
		if !b.inString {
			b.depth = max(b.depth-1, 0)
		}
	}
	b.escaped = c == '\\' && !b.escaped
}

// syntaxFault turns the parser's error into advice.
func syntaxFault(text []byte, err error) *fault {
	// The error has no fields, only a text such as "hujson: line 3, column 7: the cause".
	f := &fault{line: 1}
	var column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &f.line, &column)
	parts := strings.SplitN(err.Error(), ": ", 3)
	cause := parts[len(parts)-1]

	line := ""
	if lines := strings.Split(string(text), "\n"); f.line <= len(lines) {
		line = lines[f.line-1]
	}

	switch {
	case len(bytes.TrimSpace(text)) == 0:
		f.message = `the file is empty; write {"entries": []} in it, or delete it`
	case strings.HasPrefix(line, "<<<<<<<"):
		f.message = "a merge conflict starts here; resolve it"
	case strings.ContainsAny(line, "“”"):
		f.message = `this line has curly quotes; JSON needs straight ones, "like these"`
	default:
		f.message = fmt.Sprintf(`this is not valid JSON at column %d (%.80s); `+
			`look for a missing comma, quote or bracket, or a \ that should be \\`, column, cause)
	}
	return f
}

// line returns the number, from 1, of the line that holds an offset.
func (d *document) line(offset int) int {
	before, _ := slices.BinarySearch(d.newlines, offset)
	return before + 1
}

// bytes returns the content of the file, with any edits.
func (d *document) bytes() []byte { return slices.Concat(d.byteOrderMark, d.root.Pack()) }
