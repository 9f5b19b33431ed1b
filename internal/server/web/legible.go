package web

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"sickbay/internal/core/result"
)

// legible drops what only a terminal would understand, and marks what would reorder the text around it.
func legible(text string) string {
	return strings.Map(markIfUnprintable, result.Plain(withoutSpelledColours(text)))
}

func markIfUnprintable(c rune) rune {
	isControl := unicode.IsControl(c) && !unicode.IsSpace(c)
	// This runs on every character of every page, so most are ruled out before the table is searched.
	reordersText := c > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, c)
	if isControl || reordersText {
		return unicode.ReplacementChar
	}
	return c
}

// escapeSpellings are what reports write for the escape character, which XML cannot hold.
var escapeSpellings = []string{"#x1B", "&#27;", "&amp;#27;", "␛", "\ufffd"}

// colourCode matches what follows "ESC [" in a sequence that sets a colour or clears a line.
var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d[0-9;:]*[mK]|[mK]\b)`) })

// withoutSpelledColours drops the colours whose escape character has been spelled out.
// A test's name may have the same spelling, so what is not followed by a colour's code stays.
func withoutSpelledColours(text string) string {
	for _, spelling := range escapeSpellings {
		opening := spelling + "["
		pieces := strings.Split(text, opening)
		for i := 1; i < len(pieces); i++ {
			if code := colourCode().FindString(pieces[i]); code != "" {
				pieces[i] = pieces[i][len(code):]
			} else {
				pieces[i] = opening + pieces[i]
			}
		}
		text = strings.Join(pieces, "")
	}
	return text
}
