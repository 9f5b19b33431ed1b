package comments

import "path"

// A Lexeme is one piece of a file's code: a word, a literal, or one other character.
type Lexeme struct {
	Text string
	// IsWord marks a name or a number, and IsLiteral a string or the like, whose Text has its quotes.
	IsWord, IsLiteral bool
	// StartsLine marks the first token of a line, and Indent is how many bytes of that line come before it.
	StartsLine bool
	Indent     int
}

// otherTokenLanguages are read only for their tokens. Strip has a better way for Go, and does not know C#'s directives.
var otherTokenLanguages = map[string]*language{
	".go": {lineComment: "//", blockComments: true, directive: goDirective, special: goSpecial},
	".cs": &java,
}

// Tokens returns a file's code without any comment. It reports false if the language is unknown, or the file is in doubt.
func Tokens(name, text string) ([]Lexeme, bool) {
	l := languages[path.Ext(name)]
	if l == nil {
		l = otherTokenLanguages[path.Ext(name)]
	}
	if l == nil {
		return nil, false
	}

	s := &scanner{language: l, text: text, docstringMayFollow: true}
	var tokens []Lexeme
	startsLine := true
	for s.position < len(text) && !s.inDoubt {
		start := s.position
		kind := s.next()
		startsLine = startsLine || kind == lineBreak
		if kind != word && kind != literal && kind != symbol {
			continue
		}

		token := Lexeme{Text: text[start:min(s.position, len(text))], IsWord: kind == word, IsLiteral: kind == literal}
		if startsLine {
			token.StartsLine = true
			token.Indent = start - lineStart(text, start)
		}
		tokens = append(tokens, token)
		startsLine = false
	}
	return tokens, !s.inDoubt
}

// goSpecial passes over a string or a character.
func goSpecial(s *scanner) pieceKind {
	switch {
	case s.accept(`"`):
		return s.passQuoted(quoting{end: `"`})
	case s.accept("'"):
		return s.passQuoted(quoting{end: "'"})
	case s.accept("`"):
		return s.passQuoted(quoting{end: "`", isRaw: true, spansLines: true})
	}
	return none
}
