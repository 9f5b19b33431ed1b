package outline

import (
	"slices"
	"strings"

	"sickbay/internal/core/comments"
)

// code is a stretch of a file's tokens. Its methods take any position, and find nothing outside the stretch.
type code []comments.Lexeme

func (c code) at(i int) comments.Lexeme {
	if i < 0 || i >= len(c) {
		return comments.Lexeme{}
	}
	return c[i]
}

func (c code) text(i int) string { return c.at(i).Text }

// between returns the tokens from one position up to another.
func (c code) between(from, to int) code {
	to = min(to, len(c))
	return c[min(from, to):to]
}

func opens(text string) bool  { return text == "(" || text == "[" || text == "{" }
func closes(text string) bool { return text == ")" || text == "]" || text == "}" }

// closing returns the position of the bracket that matches an opening one, or the end. For any other token it returns its own.
func (c code) closing(i int) int {
	depth := 0
	for ; i < len(c); i++ {
		if opens(c[i].Text) {
			depth++
		} else if closes(c[i].Text) {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return i
}

// find returns the position of the first token from a position on that has one of some texts, or else the end.
// It passes over all that is in brackets.
func (c code) find(from int, texts ...string) int {
	for i := from; i < len(c); i = c.closing(i) + 1 {
		if slices.Contains(texts, c[i].Text) {
			return i
		}
	}
	return len(c)
}

// endOfIndented returns the position of the first line, from a position on, that is indented no further than some bytes.
func (c code) endOfIndented(from, indent int) int {
	for i := from; i < len(c); i = c.closing(i) + 1 {
		if c[i].StartsLine && c[i].Indent <= indent {
			return i
		}
	}
	return len(c)
}

// joined returns the tokens as one text, with nothing between them.
func (c code) joined() string {
	var text strings.Builder
	for _, token := range c {
		text.WriteString(token.Text)
	}
	return text.String()
}

var quoteEscapes = strings.NewReplacer(`\'`, `'`, `\"`, `"`, "\\`", "`", `\\`, `\`)

// asTitle returns the value of a lone string. Any other expression, such as a class's name, stands for itself.
func (c code) asTitle() string {
	text := c.joined()
	isString := len(c) == 1 && c[0].IsLiteral && len(text) >= 2
	if !isString {
		return text
	}
	return quoteEscapes.Replace(text[1 : len(text)-1])
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
