package redact

import (
	"cmp"
	"slices"
	"strings"
)

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// in returns the part of a text that the span covers.
func (s span) in(text string) string {
	return text[s.start:s.end]
}

// shift moves the spans of a piece of a text to their places in the whole, given where the piece starts.
func shift(spans []span, offset int) []span {
	for i, s := range spans {
		spans[i] = span{start: offset + s.start, end: offset + s.end}
	}
	return spans
}

// replaceWithMarks puts one Mark in the place of each span, or of each group of spans that touch.
func replaceWithMarks(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var marked strings.Builder
	consumed := 0 // The text up to here has been copied or replaced.
	for i, s := range spans {
		startsNewMark := i == 0 || s.start > consumed
		if startsNewMark {
			marked.WriteString(text[consumed:s.start])
			marked.WriteString(Mark)
		}
		consumed = max(consumed, s.end)
	}
	marked.WriteString(text[consumed:])
	return marked.String()
}
