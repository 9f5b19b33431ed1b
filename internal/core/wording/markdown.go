package wording

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	// mostSectionBytes is the size of one section, so that a whole page is within the 65,536 characters of a comment on GitHub.
	mostSectionBytes = 14_000
	// mostCodeBytes is how much of a text is shown as code.
	mostCodeBytes = 600
)

// WriteSection writes a heading and as many items as fit, and then says how many are left. With no items it writes nothing.
func WriteSection[T any](b *strings.Builder, heading string, items []T, textOf func(T) string) {
	if len(items) == 0 {
		return
	}

	limit := b.Len() + mostSectionBytes
	b.WriteString(heading)
	for i, item := range items {
		text := textOf(item)
		if b.Len()+len(text) > limit {
			fmt.Fprintf(b, "\nAnd %d more, which `--json` lists.\n", len(items)-i)
			return
		}
		b.WriteString(text)
	}
}

// Clip cuts a long text short, between two characters.
func Clip(text string) string {
	if len(text) > mostCodeBytes {
		return strings.ToValidUTF8(text[:mostCodeBytes], "") + "…"
	}
	return text
}

// Code returns text as a span of code in Markdown, in which nothing is markup, a link or a mention.
func Code(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	text = Line(Clip(text))
	if text == "" {
		return ""
	}

	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 { // or a backtick at either end would be part of the fence
		text = " " + text + " "
	}
	return fence + text + fence
}

var plainURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^https?://[\w./:?=&%#~+-]{1,300}$`)
})

// Link shows an address as itself, so that it cannot pass for another. It shows any other text as code.
func Link(text string) string {
	if plainURL().MatchString(text) {
		return "<" + text + ">"
	}
	return Code(text)
}

// TableHead returns the start of a table in Markdown: a blank line, the headings, and the rule under them.
func TableHead(headings ...string) string {
	return "\n" + TableRow(headings...) + strings.Repeat("|---", len(headings)) + "|\n"
}

// TableRow returns one row of a table in Markdown. No cell can end early.
func TableRow(cells ...string) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return b.String() + "|\n"
}
