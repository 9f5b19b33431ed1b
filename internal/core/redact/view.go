package redact

import (
	"sort"
	"strings"
)

// A view is a text with its escapes decoded. It remembers where they were, so that a secret that is found in the view
// can be marked in the source. That serves for every encoder, whichever characters it chooses to escape.
type view struct {
	text    string
	escapes []escape
}

// An escape is the place of one escape sequence in the source, and the place of its meaning in the view.
type escape struct{ source, decoded span }

// decode undoes one level of escaping. It copies nothing if the source has no escape.
func decode(source string, read escapeReader) view {
	var decoded strings.Builder
	var escapes []escape
	consumed := 0 // The source up to here has been copied or decoded.

	for i := 0; i < len(source); i++ {
		if !startsEscape[source[i]] {
			continue
		}
		meaning, length := read(source[i:])
		if length == 0 {
			continue
		}

		if len(escapes) == 0 {
			decoded.Grow(len(source))
		}
		decoded.WriteString(source[consumed:i])
		escapes = append(escapes, escape{
			source:  span{start: i, end: i + length},
			decoded: span{start: decoded.Len(), end: decoded.Len() + len(meaning)},
		})
		decoded.WriteString(meaning)

		consumed = i + length
		i = consumed - 1
	}

	if len(escapes) == 0 {
		return view{text: source}
	}
	decoded.WriteString(source[consumed:])
	return view{text: decoded.String(), escapes: escapes}
}

// inSource moves spans of the view to where they are in its source.
func (v view) inSource(spans []span) []span {
	for i, s := range spans {
		firstByte := v.sourceOf(s.start)
		lastByte := v.sourceOf(s.end - 1)
		spans[i] = span{start: firstByte.start, end: lastByte.end}
	}
	return spans
}

// sourceOf returns the part of the source that one byte of the view comes from: a whole escape, or a single byte.
func (v view) sourceOf(offset int) span {
	next := sort.Search(len(v.escapes), func(i int) bool { return v.escapes[i].decoded.start > offset })
	if next == 0 {
		return span{start: offset, end: offset + 1}
	}

	previous := v.escapes[next-1]
	if offset < previous.decoded.end {
		return previous.source
	}
	start := previous.source.end + offset - previous.decoded.end
	return span{start: start, end: start + 1}
}
