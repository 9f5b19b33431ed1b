package redact

import (
	"slices"
	"strings"
	"unicode"
)

// splitScript returns the words of a shell's script, without their quotes. It splits a URL's query and a connection
// string too. A shell's parser would refuse those, and a text with an open quote, but here every text must give its words.
func splitScript(script string) []string {
	var words []string
	var word strings.Builder
	var openQuote rune // This is 0 outside quotes.
	afterBackslash := false

	for _, c := range script {
		switch {
		case afterBackslash:
			// Within double quotes, a backslash escapes only a few characters. Before any other it stands for itself.
			if openQuote == '"' && !strings.ContainsRune("\"\\$`", c) {
				word.WriteByte('\\')
			}
			word.WriteRune(c)
			afterBackslash = false
		case c == '\\' && openQuote != '\'':
			afterBackslash = true
		case openQuote != 0 && c == openQuote:
			openQuote = 0
		case openQuote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			openQuote = c
		case endsWord(c, word.String()):
			words = append(words, word.String())
			word.Reset()
		default:
			word.WriteRune(c)
		}
	}

	words = append(words, word.String())
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// endsWord reports whether a character outside quotes ends the word that has been read so far.
func endsWord(c rune, word string) bool {
	startsQuery := c == '?' && strings.Contains(word, "://")
	return startsQuery || unicode.IsSpace(c) || strings.ContainsRune(";&|()", c)
}
