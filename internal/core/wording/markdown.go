package wording

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// A section gets so many bytes, so that the whole is within the 65,536 characters of a comment on GitHub.
const sectionBytes = 14_000

// WriteSection writes as many items as fit.
func WriteSection[T any](b *strings.Builder, heading string, items []T, text func(T) string) {
	limit := b.Len() + sectionBytes
	for i, item := range items {
		if i == 0 {
			b.WriteString(heading)
		}
		next := text(item)
		if b.Len()+len(next) > limit {
			fmt.Fprintf(b, "\nAnd %d more, which `--json` lists.\n", len(items)-i)
			return
		}
		b.WriteString(next)
	}
}

func Clip(text string) string {
	if len(text) > mostCodeLength {
		return strings.ToValidUTF8(text[:mostCodeLength], "") + "…"
	}
	return text
}

// Code returns text as a span of code, in which nothing is markup, a link or a mention.
func Code(text string) string {
	if text = Line(Clip(strings.Join(strings.Fields(text), " "))); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

var plainURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[\w./:?=&%#~+-]{1,300}$`) })

// Link shows an address as itself, so that it cannot pass for another.
func Link(text string) string {
	if plainURL().MatchString(text) {
		return "<" + text + ">"
	}
	return Code(text)
}

// mostCodeLength is how many bytes of a text are shown as code.
const mostCodeLength = 600

func TableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
