package redact

import (
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A view is a text with its escapes decoded. It remembers where they were, so that a secret that is found in the view
// can be marked in the source. That serves for every encoder, whichever characters it chooses to escape.
type view struct {
	text    string
	escapes []escape
}

// An escape is one sequence's place in the source, and that of its meaning in the view.
type escape struct{ source, decoded span }

// A reader returns the meaning and the length of the escape that a text starts with. The length is 0 if there is none.
type reader func(text string) (meaning string, length int)

// colourStarts are a terminal's own, and what writers of XML put in its place, since XML cannot hold that character.
var colourStarts = []string{"\x1b[", "#x1B[", "&#27;[", "␛[", "\ufffd["}

// startsEscape has the first byte of each kind of escape.
var startsEscape = func() (table [256]bool) {
	for _, start := range append([]string{`\`, "%", "+", "&", "'"}, colourStarts...) {
		table[start[0]] = true
	}
	return table
}()

// decode undoes one level of escaping.
func decode(source string, read reader) view {
	var decoded strings.Builder
	var escapes []escape
	done := 0
	for i := 0; i < len(source); i++ {
		if !startsEscape[source[i]] {
			continue
		}
		meaning, length := read(source[i:])
		if length == 0 {
			continue
		}
		if done == 0 {
			decoded.Grow(len(source))
		}
		decoded.WriteString(source[done:i])
		start := decoded.Len()
		decoded.WriteString(meaning)
		done = i + length
		escapes = append(escapes, escape{source: span{i, done}, decoded: span{start, decoded.Len()}})
		i = done - 1
	}
	if len(escapes) == 0 {
		return view{text: source}
	}
	decoded.WriteString(source[done:])
	return view{text: decoded.String(), escapes: escapes}
}

// inSource moves spans of the view to where they are in its source.
func (v view) inSource(spans []span) []span {
	for i, s := range spans {
		spans[i] = span{v.sourceOf(s.start).start, v.sourceOf(s.end - 1).end}
	}
	return spans
}

// sourceOf returns the part of the source that one byte of the view comes from.
func (v view) sourceOf(offset int) span {
	next := sort.Search(len(v.escapes), func(i int) bool { return v.escapes[i].decoded.start > offset })
	if next == 0 {
		return span{offset, offset + 1}
	}
	previous := v.escapes[next-1]
	if offset < previous.decoded.end {
		return previous.source
	}
	start := previous.source.end + offset - previous.decoded.end
	return span{start, start + 1}
}

// readEscape reads the escapes of terminals, string literals, URLs, XML and shells.
func readEscape(text string) (meaning string, length int) {
	if meaning, length := readColour(text); length > 0 {
		return meaning, length
	}
	switch text[0] {
	case '\\':
		return readBackslash(text)
	case '%':
		if code, ok := readHex(text[1:], 2); ok {
			return string([]byte{byte(code)}), len("%XX")
		}
	case '+':
		return " ", 1
	case '&':
		return readEntity(text)
	case '\'':
		for _, quotedQuote := range []string{`'"'"'`, `'\''`} {
			if strings.HasPrefix(text, quotedQuote) {
				return "'", len(quotedQuote)
			}
		}
	}
	return "", 0
}

// readColour reads a terminal's escape for a colour or a style, which means nothing.
func readColour(text string) (meaning string, length int) {
	for _, start := range colourStarts {
		codes, starts := strings.CutPrefix(text, start)
		if !starts {
			continue
		}
		if rest, ends := strings.CutPrefix(strings.TrimLeft(codes, "0123456789;:"), "m"); ends {
			return "", len(text) - len(rest)
		}
	}
	return "", 0
}

// readBackslash reads an escape of JSON, or of a string as Python, Go, JavaScript, Ruby or Java prints it.
func readBackslash(text string) (meaning string, length int) {
	if len(text) < 2 {
		return "", 0
	}
	switch c := text[1]; c {
	case 'u':
		return readUnicode(text)
	case 'U':
		if code, ok := readHex(text[2:], 8); ok {
			return string(code), len(`\UXXXXXXXX`)
		}
	case 'x':
		if code, ok := readHex(text[2:], 2); ok {
			return string([]byte{byte(code)}), len(`\xXX`)
		}
	default:
		if i := strings.IndexByte("nrtbfe", c); i >= 0 {
			return "\n\r\t\b\f\x1b"[i : i+1], 2
		}
		// Before other punctuation, such as & or %, a backslash more likely stands for itself.
		if strings.IndexByte("\\\"'`/#$", c) >= 0 {
			return text[1:2], 2
		}
	}
	return "", 0
}

// readUnicode reads \uXXXX, or the two of those that JSON needs for a character such as an emoji.
func readUnicode(text string) (meaning string, length int) {
	const one = len(`\uXXXX`)
	first, ok := readHex(text[2:], 4)
	if !ok {
		return "", 0
	}
	if rest, more := strings.CutPrefix(text[one:], `\u`); more && utf16.IsSurrogate(first) {
		if second, ok := readHex(rest, 4); ok {
			return string(utf16.DecodeRune(first, second)), 2 * one
		}
	}
	return string(first), one
}

func readEntity(text string) (meaning string, length int) {
	const longest = len("&#x10FFFF;")
	length = strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	entity := text[:length]
	meaning = html.UnescapeString(entity)
	if meaning == entity || strings.Count(entity, "&") > 1 {
		return "", 0
	}
	return meaning, length
}

// readHex reads a number of exactly so many digits.
func readHex(text string, digits int) (rune, bool) {
	if len(text) < digits {
		return 0, false
	}
	code, err := strconv.ParseUint(text[:digits], 16, 31)
	return rune(code), err == nil
}
