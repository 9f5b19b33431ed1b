package mcp

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"sickbay/internal/core/result"
)

// The most bytes of JSON in one text, and the most entries in a list within an item.
// They are small enough that any one item fits in an answer.
const (
	maxLabel    = 120
	maxName     = 300
	maxSentence = 500
	maxPassage  = 1200
	maxError    = 2000
	maxEntries  = 8
)

// clean removes terminal escapes, and spells out any other character that a person would not see.
// Such a one can hide words from whoever watches the agent, and can also be why two strings differ.
func clean(text string) string {
	var b strings.Builder
	for _, c := range result.Plain(strings.ReplaceAll(text, "\r\n", "\n")) {
		if c == '\n' || c == '\t' || ' ' <= c && c <= '~' ||
			!unicode.In(c, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return b.String()
}

// width returns the bytes that a character of clean text takes in JSON.
func width(c rune) int {
	if strings.ContainsRune("\n\t\"\\", c) {
		return 2
	}
	return utf8.RuneLen(c)
}

// start returns as much of the start of clean text as fits in so many bytes of JSON.
func start(text string, room int) string {
	for i, c := range text {
		if room -= width(c); room < 0 {
			return text[:i]
		}
	}
	return text
}

// end is start for the other end.
func end(text string, room int) string {
	for i := len(text); i > 0; {
		c, size := utf8.DecodeLastRuneInString(text[:i])
		if room -= width(c); room < 0 {
			return text[i:]
		}
		i -= size
	}
	return text
}

// A pen copies other people's text into an answer, and remembers whether it left any out.
type pen struct{ cut bool }

// text cleans a text. Of a long one it keeps both ends, since runners put the cause at either.
func (p *pen) text(text string, room int) string {
	if text = clean(text); start(text, room) == text {
		return text
	}
	const marker = 32
	first, last := start(text, (room-marker)*2/3), end(text, (room-marker)/3)
	p.cut = true
	return fmt.Sprintf("%s[… %d bytes cut …]%s", first, len(text)-len(first)-len(last), last)
}

func (p *pen) label(text string) string { return p.text(text, maxLabel) }

func (p *pen) labels(all []string) []string {
	shown := few(p, all, (*pen).label)
	if len(shown) < len(all) {
		shown = append(shown, fmt.Sprintf("[… %d more cut …]", len(all)-len(shown)))
	}
	return shown
}

// few shows the first entries of a list within an item.
func few[T, U any](p *pen, all []T, show func(*pen, T) U) (shown []U) {
	p.cut = p.cut || len(all) > maxEntries
	for _, entry := range all[:min(len(all), maxEntries)] {
		shown = append(shown, show(p, entry))
	}
	return shown
}

var plain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w./-]{0,64}$`) })

// word is for an ID or a keyword, which stands outside "untrusted". An import can store any text as one.
func word[T ~string](text T) string {
	if !plain().MatchString(string(text)) {
		return "invalid"
	}
	return string(text)
}
