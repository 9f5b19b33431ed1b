package comments

import (
	"strings"

	"sickbay/internal/core/lazy"
)

var scriptDirective = lazy.Regexp(
	`^#!|^///\s*<|^//[#@] source|__PURE__|webpack[A-Z]\w+:|@(jest-|vitest|vite-|jsx|flow|ts-|bun\b|babel|group\b|module-tag)`)

// TypeScript's own files have no JSX, and there a "<" before a value starts a type.
var (
	javaScript = language{lineComment: "//", blockComments: true, directive: scriptDirective, special: javaScriptSpecial}
	typeScript = language{lineComment: "//", blockComments: true, directive: scriptDirective, special: typeScriptSpecial}
)

var scriptKeywords = setOf("return typeof instanceof in of new delete void throw case do else yield await default")

// typeScriptSpecial passes over a string, a template or a regular expression.
func typeScriptSpecial(s *scanner) pieceKind {
	switch {
	case s.accept(`"`):
		return s.passQuoted(quoting{end: `"`})
	case s.accept("'"):
		return s.passQuoted(quoting{end: "'"})
	case s.accept("`"):
		return s.passQuoted(quoting{end: "`", embeds: "${", spansLines: true})
	case s.position == 0 && s.sees("#!"), s.sees("//"), s.sees("/*"), !s.sees("/"):
		return none
	case s.expectsValue(scriptKeywords):
		return s.passPattern()
	}

	// After a bracket, a slash nearly always divides. If it starts a pattern, the rest of the line must not be misread.
	line := s.text[s.position+1 : lineEnd(s.text, s.position)]
	if s.previousKind == symbol && (strings.Contains(line, `\/`) || strings.Contains(line, "[/")) {
		s.inDoubt = true
	}
	return none
}

// passPattern passes over a regular expression, in whose classes a slash needs no escape.
func (s *scanner) passPattern() pieceKind {
	s.accept("/")
	for s.goesOn() && !s.accept("/") {
		switch {
		case s.accept("["):
			s.passQuoted(quoting{end: "]"})
		case s.sees(`\`):
			s.position += 2
		case s.sees("\n"):
			s.inDoubt = true
		default:
			s.position++
		}
	}
	return literal
}

// javaScriptSpecial also passes over an element of JSX, whose text may have any marker.
func javaScriptSpecial(s *scanner) pieceKind {
	rest := s.rest()
	startsTag := len(rest) > 1 && rest[0] == '<' && (rest[1] == '>' || isWordByte(rest[1]))
	if isShift := s.previous == "<"; !startsTag || isShift || !s.expectsValue(scriptKeywords) {
		return typeScriptSpecial(s)
	}
	s.passElement()
	return literal
}

func (s *scanner) passElement() {
	defer s.descend()()
	if hasChildren := s.passTag(); !hasChildren {
		return
	}
	for s.goesOn() {
		switch {
		case s.accept("</"):
			s.passQuoted(quoting{end: ">", isRaw: true, spansLines: true})
			return
		case s.sees("<"):
			s.passElement()
		case s.accept("{"):
			s.passEmbedded()
		default:
			s.position++
		}
	}
}

// passTag passes over an opening tag, and reports whether the element goes on to a closing one.
func (s *scanner) passTag() (hasChildren bool) {
	for s.goesOn() {
		switch {
		case s.accept("/>"):
			return false
		case s.accept(">"):
			return true
		case s.accept("{"):
			s.passEmbedded()
		case s.sees(`"`) || s.sees("'"):
			quote := s.rest()[:1]
			s.accept(quote)
			s.passQuoted(quoting{end: quote, isRaw: true, spansLines: true})
		default:
			s.position++
		}
	}
	return false
}
