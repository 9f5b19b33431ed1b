package untag

import "strings"

// A span is the bytes text[from:to] of some text.
type span struct{ from, to int }

// in returns the part of text that the span covers.
func (s span) in(text string) string { return text[s.from:s.to] }

// group returns the span of a group in a match from FindAllStringSubmatchIndex. Group 0 is the whole match.
// A group that took no part in the match is empty.
func group(match []int, n int) span {
	return span{from: max(match[2*n], 0), to: max(match[2*n+1], 0)}
}

// shifted returns the span moved by an offset. That turns a span within a part of a text into one within the whole.
func (s span) shifted(offset int) span { return span{from: s.from + offset, to: s.to + offset} }

// A cut is bytes that can be deleted to take a tag off a test.
type cut struct {
	span
	// inTitle means that the cut changes a test's title.
	inTitle bool
	// declaration is the text in which the test's other tags would be.
	declaration string
}

const (
	space = " \t\r\n"
	// lineStart keeps a form from matching in a comment, or in the middle of something else.
	lineStart = `(?m)^\x{FEFF}?[ \t]*`
	// literal is a string on one line, with no code inside it.
	literal = `(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n#]|#+[^{"\\\n#]|\\.)*"|` + "`[^`\\\\\\n$]*`)"
)

// cutItem returns the cut that takes an item, with one comma, out of a list that has other items.
func cutItem(text string, item span) cut {
	before := strings.TrimRight(text[:item.from], space)
	afterComma, hasComma := strings.CutPrefix(strings.TrimLeft(text[item.to:], space), ",")
	hasSpaceBefore := len(before) < item.from

	switch {
	case !hasComma: // It is the last item, so the comma before it goes.
		item.from = len(strings.TrimSuffix(before, ","))
	case hasSpaceBefore: // The space before it goes, and the next item keeps its own.
		item.from = len(before)
		item.to = len(text) - len(afterComma)
	default: // It follows the bracket directly, and so will the next item.
		item.to = len(text) - len(strings.TrimLeft(afterComma, " \t"))
	}
	return cut{span: item}
}

// cutFromTitle returns the cut that takes "@name" out of a title in quotes, if that leaves a title of its own.
func cutFromTitle(text string, quoted span, name string) []cut {
	inside := span{from: quoted.from + 1, to: quoted.to - 1}
	title := inside.in(text)
	word := "@" + name
	at := strings.Index(" "+title+" ", " "+word+" ")
	if at < 0 {
		return nil
	}
	isWholeTitle := strings.TrimSpace(title) == word
	followsEscapedSpace := strings.HasSuffix(title[:at], `\ `)
	if isWholeTitle || followsEscapedSpace {
		return nil
	}

	// The word goes with the space before it, or else with the one after.
	start := max(at-1, 0)
	removed := span{from: start, to: start + len(word) + len(" ")}

	// Two tests of one title would be refused, or confused.
	newTitle := title[:removed.from] + title[removed.to:]
	for _, quote := range []string{`'`, `"`, "`"} {
		if strings.Contains(text, quote+newTitle+quote) {
			return nil
		}
	}
	return []cut{{span: removed.shifted(inside.from), inTitle: true}}
}

// withDeclaration gives cuts their declaration.
func withDeclaration(declaration string, cuts []cut) []cut {
	for i := range cuts {
		cuts[i].declaration = declaration
	}
	return cuts
}
