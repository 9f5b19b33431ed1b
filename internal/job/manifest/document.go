package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on the file. docs/reference/manifest.md states them.
const (
	maxBytes = 8 << 20
	maxDepth = 100
)

// A document is the file's syntax tree. It keeps every space and comment, so
// that an edit changes only the lines that it must.
type document struct {
	root     hujson.Value
	newlines []int // offsets
	lineEnd  string
	mark     []byte // the UTF-8 byte order mark, if the file has it
}

func parseDocument(data []byte) (*document, *fault) {
	if len(data) > maxBytes {
		return nil, &fault{1, fmt.Sprintf("the file is larger than the limit of %d MiB; remove entries, or quarantine by tag", maxBytes>>20)}
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	d := &document{lineEnd: "\n"}
	if mark := []byte("\uFEFF"); bytes.HasPrefix(data, mark) {
		d.mark = mark
	}
	if bytes.Contains(text, []byte("\r\n")) {
		d.lineEnd = "\r\n"
	}
	if f := d.index(text); f != nil {
		return nil, f
	}
	var err error
	if d.root, err = hujson.Parse(text); err != nil {
		return nil, syntaxFault(text, err)
	}
	return d, nil
}

// index finds the lines, and what the parser must not be given.
func (d *document) index(text []byte) *fault {
	depth, inString, escaped := 0, false, false
	for i := 0; i < len(text); {
		c, size := utf8.DecodeRune(text[i:])
		switch {
		case c == utf8.RuneError && size == 1 || c == 0:
			return &fault{d.line(i), "the text is not UTF-8; save the file as UTF-8"}
		case c == '\n':
			d.newlines, inString = append(d.newlines, i), false
		case c == '"' && !escaped:
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > maxDepth {
				return &fault{d.line(i), fmt.Sprintf("brackets nest deeper than the limit of %d; close them", maxDepth)}
			}
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		}
		escaped = c == '\\' && !escaped
		i += size
	}
	return nil
}

func syntaxFault(text []byte, err error) *fault {
	f := &fault{line: 1}
	var column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &f.line, &column) // the error has no fields
	cause := strings.SplitN(err.Error(), ": ", 3)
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
		f.message = fmt.Sprintf(`this is not valid JSON at column %d (%.80s); look for a missing comma, quote or bracket, or a \ that should be \\`, column, cause[len(cause)-1])
	}
	return f
}

// line returns the number, from 1, of the line that holds an offset.
func (d *document) line(offset int) int {
	before, _ := slices.BinarySearch(d.newlines, offset)
	return before + 1
}

func (d *document) bytes() []byte { return slices.Concat(d.mark, d.root.Pack()) }
