package comments

import (
	"strings"

	"sickbay/internal/core/lazy"
)

var python = language{
	lineComment: "#",
	indented:    true,
	directive:   lazy.Regexp(`^#!|^#\s*(type|cython|distutils|doctest):|coding[:=]\s*[-\w.]+|>>>`),
	special:     pythonSpecial,
}

var pythonPrefixes = setOf("r u b f t br rb fr rf tr rt")

// readsDocstrings reports whether a file may act on its docstrings, as a parser of arguments or of a grammar does.
func readsDocstrings(text string) bool {
	return strings.Contains(text, "__doc__") || strings.Contains(text, "getdoc(") ||
		strings.Contains(text, "yacc") || strings.Contains(text, "ply.lex")
}

// pythonSpecial passes over a string. A docstring is a comment.
func pythonSpecial(s *scanner) pieceKind {
	start := s.position
	quoteAt := s.wordEnd()
	prefix := strings.ToLower(s.text[start:quoteAt])
	isQuoted := quoteAt < len(s.text) && (s.text[quoteAt] == '"' || s.text[quoteAt] == '\'')
	if !isQuoted || prefix != "" && !pythonPrefixes[prefix] {
		s.followDefinitions()
		return none
	}

	mayBeDocstring := s.docstringMayFollow && !s.readsDocstrings
	s.docstringMayFollow = false
	s.position = quoteAt
	q := quoting{end: s.text[quoteAt : quoteAt+1]}
	if triple := strings.Repeat(q.end, 3); s.sees(triple) {
		q = quoting{end: triple, spansLines: true}
	}
	if strings.ContainsAny(prefix, "ft") {
		q.embeds = "{"
		q.doubles = true
	}
	s.accept(q.end)
	s.passQuoted(q)

	after := strings.TrimSpace(s.text[s.position:lineEnd(s.text, s.position)])
	if standsAlone := after == "" || after[0] == '#'; mayBeDocstring && standsAlone && q.embeds == "" {
		return comment
	}
	return literal
}

// followDefinitions notes, of the piece that is no string and comes next, whether a docstring may follow it.
func (s *scanner) followDefinitions() {
	first := s.text[s.position]
	if strings.IndexByte(" \t\r\n#", first) >= 0 {
		return
	}
	s.docstringMayFollow = false

	switch name := s.text[s.position:s.wordEnd()]; {
	case name == "def" || name == "class":
		s.inSignature = true
		s.brackets = 0
	case first == '(' || first == '[' || first == '{':
		s.brackets++
	case first == ')' || first == ']' || first == '}':
		s.brackets--
	case first == ':' && s.inSignature && s.brackets == 0:
		s.inSignature = false
		s.docstringMayFollow = true
	}
}
