package rule

import (
	"iter"
	"strings"
	"unicode"

	"sickbay/internal/core/result"
)

// Tags yields the tags that the runner gave a result, and then each @word in the result's titles.
func Tags(r *result.Result) iter.Seq[string] {
	endsWord := func(c rune) bool { return !isTagCharacter(c, r.Style) }

	return func(yield func(string) bool) {
		for _, tag := range r.Tags {
			if !yield(tag) {
				return
			}
		}
		for _, title := range r.Path {
			if !strings.Contains(title, "@") {
				continue
			}
			for word := range strings.FieldsFuncSeq(title, endsWord) {
				if word[0] == '@' && !yield(word) {
					return
				}
			}
		}
	}
}

// isTagCharacter reports whether a character can be part of a tag in a title.
func isTagCharacter(c rune, style result.Style) bool {
	if c == '_' {
		return style != result.StyleGo // Go writes each space in a subtest's name as an underscore.
	}
	return c == '@' || c == '-' || unicode.IsLetter(c) || unicode.IsDigit(c)
}

// HasTag reports whether a result has a tag, from its runner or in its titles.
func HasTag(r *result.Result, tag string) bool {
	for own := range Tags(r) {
		if own == tag {
			return true
		}
	}
	return false
}
