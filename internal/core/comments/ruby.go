package comments

import (
	"strings"

	"sickbay/internal/core/lazy"
)

var ruby = language{
	lineComment: "#",
	directive: lazy.Regexp(
		`(?i)^#!|coding\s*[:=]|^#\s*(-\*-.*)?(frozen[_-]string[_-]literal|warn[_-]indent|shareable[_-]constant[_-]value)\s*:`),
	special: rubySpecial,
}

var (
	rubyKeywords = setOf("if elsif else unless while until when in and or not return then do begin")
	rubyHeredoc  = lazy.Regexp("^<<[~-]?(?:([A-Za-z_]\\w*)|\"([^\"\n]+)\"|'([^'\n]+)'|`([^`\n]+)`)")
	rubyPercent  = lazy.Regexp(`^%([qQwWiIrsx]?)([[:punct:]])`)
	// rubyCharacter matches a character such as ?#, and a global such as $', which would otherwise start something.
	rubyCharacter = lazy.Regexp("^[?$][#'\"`/]")

	closingBrackets = map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}
)

// rubySpecial passes over any of Ruby's literals, a comment between =begin and =end, or the data after __END__.
func rubySpecial(s *scanner) pieceKind {
	if startsLine := s.position == 0 || s.text[s.position-1] == '\n'; startsLine {
		if kind := s.passRubyLines(); kind != none {
			return kind
		}
	}

	switch first := s.rest()[:1]; first {
	case `"`, "`":
		s.accept(first)
		return s.passQuoted(quoting{end: first, embeds: "#{", spansLines: true})
	case "'":
		s.accept(first)
		return s.passQuoted(quoting{end: first, spansLines: true})
	case "$", "?":
		if rubyCharacter().MatchString(s.rest()) && (first == "$" || s.rubyExpectsValue()) {
			s.position += 2
			return literal
		}
	case "/", "%", "<":
		if s.rubyExpectsValue() {
			return s.passRubyValue()
		}
	}
	return none
}

// passRubyLines passes over what can only start at the start of a line.
func (s *scanner) passRubyLines() pieceKind {
	switch {
	case len(s.heredocs) > 0:
		for _, end := range s.heredocs {
			s.passThroughLine(func(line string) bool { return strings.TrimSpace(line) == end })
		}
		s.heredocs = nil
		return keptComment
	case s.sees("=begin"):
		s.passThroughLine(func(line string) bool { return strings.HasPrefix(line, "=end") })
		return comment
	case s.sees("__END__"):
		s.position = len(s.text)
		return literal
	default:
		return none
	}
}

// passThroughLine passes over lines, to the end of the first that fits.
func (s *scanner) passThroughLine(isLast func(line string) bool) {
	for s.goesOn() {
		start := s.position
		s.position = lineEnd(s.text, start)
		if isLast(s.text[start:s.position]) {
			return
		}
		s.accept("\n")
	}
}

// rubyExpectsValue reports whether the symbol at the scanner's position starts a value. At the start of a line it does,
// and after a method's name if it has a space before it and none after.
func (s *scanner) rubyExpectsValue() bool {
	if s.previous == "." || s.previous == "def" || s.previous == "class" || s.position > 0 && s.text[s.position-1] == ':' {
		return false
	}
	if s.expectsValue(rubyKeywords) || strings.TrimSpace(s.text[lineStart(s.text, s.position):s.position]) == "" {
		return true
	}
	after := s.rest()[1:]
	hasSpaceAfter := strings.HasPrefix(after, " ") || strings.HasPrefix(after, "=")
	return s.previousKind == word && s.text[s.position-1] == ' ' && !hasSpaceAfter
}

// passRubyValue passes over a regular expression, a literal that starts with %, or the opening of a heredoc.
func (s *scanner) passRubyValue() pieceKind {
	if s.accept("/") {
		return s.passQuoted(quoting{end: "/", embeds: "#{", spansLines: true})
	}
	if opening := rubyHeredoc().FindStringSubmatch(s.rest()); opening != nil {
		s.accept(opening[0])
		s.heredocs = append(s.heredocs, strings.Join(opening[1:], ""))
		return literal
	}

	opening := rubyPercent().FindStringSubmatch(s.rest())
	if opening == nil {
		return none
	}
	s.accept(opening[0])
	letter, delimiter := opening[1], opening[2]
	q := quoting{end: delimiter, spansLines: true}
	if closing, isBracket := closingBrackets[delimiter]; isBracket {
		q.end = closing
		q.nests = delimiter
	}
	if !strings.ContainsAny(letter, "qwis") {
		q.embeds = "#{"
	}
	return s.passQuoted(q)
}
