package comments

import (
	"strings"
	"unicode/utf8"

	"sickbay/internal/core/lazy"
)

// The directives are a shebang, and a doc comment in a block that has a fence or indented code.
var rust = language{
	lineComment: "//", blockComments: true, nestedComments: true, special: rustSpecial,
	directive: lazy.Regexp("^#!|^/\\*[*!](?s:.*)(```|~~~|\\* {5})"),
}

var rustRawString = lazy.Regexp(`^[bc]?r(#*)"`)

// rustSpecial passes over a string, a character, or a line of a doc comment.
func rustSpecial(s *scanner) pieceKind {
	if s.sees("///") || s.sees("//!") {
		return s.passDocLine()
	}
	if s.sees("r") || s.sees("br") || s.sees("cr") {
		if opening := rustRawString().FindStringSubmatch(s.rest()); opening != nil {
			s.accept(opening[0])
			return s.passQuoted(quoting{end: `"` + opening[1], isRaw: true, spansLines: true})
		}
	}
	if s.accept(`"`) {
		return s.passQuoted(quoting{end: `"`, spansLines: true})
	}

	// A quote that is not closed after one character starts a lifetime.
	inside, isQuote := strings.CutPrefix(s.rest(), "'")
	_, size := utf8.DecodeRuneInString(inside)
	if isQuote && (strings.HasPrefix(inside, `\`) || strings.HasPrefix(inside[size:], "'")) {
		s.accept("'")
		return s.passQuoted(quoting{end: "'"})
	}
	return none
}

// passDocLine passes over a line of a doc comment. A line of a doctest is code.
func (s *scanner) passDocLine() pieceKind {
	end := lineEnd(s.text, s.position)
	line := s.text[s.position+len("///") : end]
	s.position = end

	isFence := strings.Contains(line, "```") || strings.Contains(line, "~~~")
	isIndented := strings.HasPrefix(line, "     ") && strings.TrimSpace(line) != ""
	// A longer fence may hold shorter ones, so after it the rest of the file's documentation is taken for code.
	s.hasLongFence = s.hasLongFence || strings.Contains(line, "````") || strings.Contains(line, "~~~")
	if strings.Count(line, "```")%2 == 1 {
		s.inDoctest = !s.inDoctest
	}
	if s.inDoctest || s.hasLongFence || isFence || isIndented {
		return keptComment
	}
	return comment
}
