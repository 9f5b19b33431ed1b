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
// An unseen character can hide words from whoever watches the agent, and can also be why two strings differ.
func clean(text string) string {
	var cleaned strings.Builder
	for _, c := range result.Plain(strings.ReplaceAll(text, "\r\n", "\n")) {
		if isVisible(c) {
			cleaned.WriteRune(c)
		} else {
			cleaned.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return cleaned.String()
}

// invisibleCharacters are the classes of character that show as nothing, or that change how others show.
var invisibleCharacters = []*unicode.RangeTable{
	unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point,
}

func isVisible(c rune) bool {
	isPrintableASCII := ' ' <= c && c <= '~'
	return isPrintableASCII || c == '\n' || c == '\t' || !unicode.In(c, invisibleCharacters...)
}

// jsonWidth returns the bytes that a character of clean text takes in JSON.
func jsonWidth(c rune) int {
	needsBackslash := strings.ContainsRune("\n\t\"\\", c)
	if needsBackslash {
		return 2
	}
	return utf8.RuneLen(c)
}

// prefixWithin returns as much of the start of clean text as fits in so many bytes of JSON.
func prefixWithin(text string, room int) string {
	for i, c := range text {
		room -= jsonWidth(c)
		if room < 0 {
			return text[:i]
		}
	}
	return text
}

// suffixWithin returns as much of the end of clean text as fits in so many bytes of JSON.
func suffixWithin(text string, room int) string {
	for i := len(text); i > 0; {
		c, size := utf8.DecodeLastRuneInString(text[:i])
		room -= jsonWidth(c)
		if room < 0 {
			return text[i:]
		}
		i -= size
	}
	return text
}

// A trimmer cleans and shortens other people's text for one answer.
// It remembers whether it left anything out, so that the answer can say where the whole is.
type trimmer struct{ hasCut bool }

// text cleans a text, and fits it in so many bytes of JSON.
// Of a long text it keeps both ends, since runners put the cause at either.
func (trim *trimmer) text(text string, room int) string {
	text = clean(text)
	if prefixWithin(text, room) == text {
		return text
	}
	trim.hasCut = true

	const roomForMarker = 32
	room -= roomForMarker
	start := prefixWithin(text, room*2/3)
	end := suffixWithin(text, room/3)
	return fmt.Sprintf("%s[… %d bytes cut …]%s", start, len(text)-len(start)-len(end), end)
}

// label trims a short text, such as the name of a branch or an owner.
func (trim *trimmer) label(text string) string { return trim.text(text, maxLabel) }

// sentence trims a text such as a reason or a warning.
func (trim *trimmer) sentence(text string) string { return trim.text(text, maxSentence) }

// labels trims a list of short texts. If it leaves some out, its last entry says how many.
func (trim *trimmer) labels(all []string) []string {
	shown := showFirstEntries(trim, all, (*trimmer).label)
	if len(shown) < len(all) {
		shown = append(shown, fmt.Sprintf("[… %d more cut …]", len(all)-len(shown)))
	}
	return shown
}

// showFirstEntries shows up to maxEntries of a list within an item.
func showFirstEntries[Entry, Shown any](trim *trimmer, all []Entry, show func(*trimmer, Entry) Shown) []Shown {
	if len(all) > maxEntries {
		trim.hasCut = true
		all = all[:maxEntries]
	}
	var shown []Shown
	for _, entry := range all {
		shown = append(shown, show(trim, entry))
	}
	return shown
}

var plainPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w./-]{0,64}$`) })

// isPlain reports whether a text is one short word, which can carry no instruction to an agent or a shell.
func isPlain(text string) bool { return plainPattern().MatchString(text) }

// plainOrInvalid returns an ID or a keyword, or "invalid" if it is not plain.
// These stand outside "untrusted" in an answer, though an import can store any text as one.
func plainOrInvalid[T ~string](text T) string {
	if !isPlain(string(text)) {
		return "invalid"
	}
	return string(text)
}
