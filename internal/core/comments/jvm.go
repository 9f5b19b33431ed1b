package comments

import (
	"sickbay/internal/core/lazy"
)

var (
	// Java reads a Unicode escape before all else, so one can end a comment.
	java = language{
		lineComment: "//", blockComments: true, directive: lazy.Regexp(`\\u+00(0[aAdD]|2[aAfF])`), special: javaSpecial,
	}
	kotlin = language{
		lineComment: "//", blockComments: true, nestedComments: true, directive: lazy.Regexp(`^#!`), special: kotlinSpecial,
	}
)

// javaSpecial passes over a text block, a string or a character.
func javaSpecial(s *scanner) pieceKind {
	for _, quote := range []string{`"""`, `"`, "'"} {
		if s.accept(quote) {
			return s.passQuoted(quoting{end: quote, spansLines: len(quote) > 1})
		}
	}
	return none
}

// kotlinSpecial passes over a string, a character, or a name in backticks, as tests often have.
func kotlinSpecial(s *scanner) pieceKind {
	switch {
	case s.accept(`"""`):
		s.passQuoted(quoting{end: `"""`, embeds: "${", isRaw: true, spansLines: true})
		// The text may end with quotes of its own.
		for s.sees(`"`) {
			s.position++
		}
		return literal
	case s.accept(`"`):
		return s.passQuoted(quoting{end: `"`, embeds: "${"})
	case s.accept("'"):
		return s.passQuoted(quoting{end: "'"})
	case s.accept("`"):
		return s.passQuoted(quoting{end: "`", isRaw: true})
	default:
		return none
	}
}
