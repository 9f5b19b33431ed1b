package comments

import (
	"regexp"
	"strings"
)

// A language says how to find the comments in a file.
type language struct {
	// lineComment starts a comment that ends with its line.
	lineComment string
	// blockComments means that it has /* these */, and nestedComments that one of those may hold another.
	blockComments, nestedComments bool
	// indented means that the indentation of a line is a part of the code.
	indented bool
	// directive matches the comments that are code.
	directive func() *regexp.Regexp
	// special passes over what starts at the scanner's position, if that may hold a comment's marker without being
	// a comment, or is a comment of an unusual kind. It returns none if nothing of the sort starts there.
	special func(s *scanner) pieceKind
}

// A pieceKind says what a stretch of a file is.
type pieceKind int

const (
	none pieceKind = iota
	space
	lineBreak
	comment
	// A literal is a string, a regular expression or the like, and is kept exactly.
	literal
	// A keptComment is one that is code.
	keptComment
	// A word is a name or a number, and a symbol is one other character.
	word
	symbol
)

// deepest is how many literals may lie within each other. A file that goes deeper is in doubt.
const deepest = 200

// A scanner goes through a file, piece by piece.
type scanner struct {
	*language
	text     string
	position int
	// previous is the latest piece of code, and previousKind its kind. They tell a division from a regular expression.
	previous     string
	previousKind pieceKind
	depth        int
	// inDoubt means that the file could not be followed, as when a string does not end.
	inDoubt bool

	// inSignature and brackets follow a Python definition to its end, where a docstring may be.
	inSignature, docstringMayFollow bool
	brackets                        int
	// readsDocstrings means that a Python file may do something with its docstrings.
	readsDocstrings bool
	// heredocs are the words that end the Ruby heredocs whose text starts on the next line.
	heredocs []string
	// inDoctest means that a Rust doc comment has opened a block of code. With hasLongFence, the end of that is not known.
	inDoctest, hasLongFence bool
}

// strip returns a file's code, and reports whether it could tell the comments from the code.
func (l *language) strip(text string) (string, bool) {
	s := &scanner{language: l, text: text, docstringMayFollow: true, readsDocstrings: l.indented && readsDocstrings(text)}
	var code strings.Builder
	// gap is the white space or comment since the last piece that was written, as one character.
	gap := "\n"
	last := byte('\n')

	for s.position < len(text) && !s.inDoubt {
		start := s.position
		switch s.next() {
		case lineBreak:
			gap = "\n"
			continue
		case space, comment:
			if gap == "" {
				gap = " "
			}
			continue
		default:
		}

		const punctuation = "()[]{},;"
		isBesidePunctuation := strings.IndexByte(punctuation, last) >= 0 || strings.IndexByte(punctuation, text[start]) >= 0
		if gap == "\n" || !isBesidePunctuation {
			code.WriteString(gap)
		}
		if gap == "\n" && l.indented {
			line := text[lineStart(text, start):start]
			code.WriteString(line[:len(line)-len(strings.TrimLeft(line, " \t"))])
		}
		code.WriteString(text[start:s.position])
		gap = ""
		last = text[s.position-1]
	}
	return code.String(), !s.inDoubt
}

// next passes over one piece, and returns its kind.
func (s *scanner) next() pieceKind {
	start := s.position
	kind := s.special(s)
	if kind == none {
		kind = s.passUsual()
	}
	piece := s.text[start:s.position]

	if kind == comment && s.directive().MatchString(piece) {
		return keptComment
	}
	if kind == word || kind == symbol || kind == literal {
		s.previous = piece
		s.previousKind = kind
	}
	return kind
}

// passUsual passes over a piece of a kind that all the languages have.
func (s *scanner) passUsual() pieceKind {
	switch first := s.text[s.position]; {
	case s.sees(s.lineComment) || s.position == 0 && s.sees("#!/"):
		s.position = lineEnd(s.text, s.position)
		return comment
	case s.blockComments && s.sees("/*"):
		s.passBlockComment()
		return comment
	case isWordByte(first):
		s.position = s.wordEnd()
		return word
	case first == '\n':
		s.position++
		return lineBreak
	case first == ' ' || first == '\t' || first == '\r':
		s.position++
		return space
	default:
		s.position++
		return symbol
	}
}

func (s *scanner) rest() string { return s.text[s.position:] }

// sees reports whether some text starts at the scanner's position.
func (s *scanner) sees(text string) bool { return strings.HasPrefix(s.rest(), text) }

// accept passes over some text, and reports whether it was there.
func (s *scanner) accept(text string) bool {
	if !s.sees(text) {
		return false
	}
	s.position += len(text)
	return true
}

// goesOn reports whether there is more to read of something that has yet to end. If not, the file is in doubt.
func (s *scanner) goesOn() bool {
	if s.position >= len(s.text) {
		s.position = len(s.text)
		s.inDoubt = true
	}
	return !s.inDoubt
}

func isWordByte(b byte) bool {
	const firstBeyondASCII = 0x80
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= firstBeyondASCII
}

// wordEnd returns where the word at the scanner's position ends.
func (s *scanner) wordEnd() int {
	end := s.position
	for end < len(s.text) && isWordByte(s.text[end]) {
		end++
	}
	return end
}

func (s *scanner) passBlockComment() {
	s.accept("/*")
	for depth := 1; depth > 0 && s.goesOn(); {
		switch {
		case s.accept("*/"):
			depth--
		case s.nestedComments && s.accept("/*"):
			depth++
		default:
			s.position++
		}
	}
}

// A quoting says how a literal ends, and what it may hold.
type quoting struct {
	end string
	// nests is the bracket that opens the literal, where pairs of it may lie within.
	nests string
	// embeds starts code within the literal, which goes on to the matching brace.
	embeds string
	// doubles means that two of embeds stand for one, and start no code.
	doubles bool
	// isRaw means that a backslash escapes nothing.
	isRaw, spansLines bool
}

// passQuoted passes over the rest of a literal that has been opened.
func (s *scanner) passQuoted(q quoting) pieceKind {
	for depth := 1; depth > 0 && s.goesOn(); {
		switch {
		case s.accept(q.end):
			depth--
		case q.nests != "" && s.accept(q.nests):
			depth++
		case q.doubles && (s.accept(q.embeds+q.embeds) || s.accept(`\`+q.embeds+q.embeds)):
		case q.embeds != "" && s.accept(q.embeds):
			s.passEmbedded()
		case !q.isRaw && s.accept("\\\r\n"):
		case !q.isRaw && s.sees(`\`):
			s.position += 2
		case s.sees("\n") && !q.spansLines:
			s.inDoubt = true
		default:
			s.position++
		}
	}
	return literal
}

// passEmbedded passes over the code within a literal, and the brace that ends it. Its comments stay in the literal.
func (s *scanner) passEmbedded() {
	defer s.descend()()
	s.previous = "{"
	s.previousKind = symbol
	for depth := 1; depth > 0 && s.goesOn(); {
		// In a Python format, such as {n:#x}, the marker starts no comment.
		if s.lineComment == "#" && s.accept("#") || s.next() != symbol {
			continue
		}
		switch s.previous {
		case "{":
			depth++
		case "}":
			depth--
		}
	}
}

// descend notes that a literal starts within another. It returns what to call at its end.
func (s *scanner) descend() (ascend func()) {
	s.depth++
	s.inDoubt = s.inDoubt || s.depth > deepest
	return func() { s.depth-- }
}

// expectsValue reports whether a value, and no operator, comes next. The keywords are those that a value may follow.
func (s *scanner) expectsValue(keywords map[string]bool) bool {
	switch s.previousKind {
	case word:
		return keywords[s.previous]
	case symbol:
		return !strings.ContainsAny(s.previous, ")]}")
	default:
		return s.previousKind != literal
	}
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
