package move

import (
	"slices"
	"strings"

	"sickbay/internal/core/comments"
)

// A body is a test's code, in a form that a formatter does not change.
type body struct {
	// text is the same for two bodies only if they are the same code.
	text string
	// terms are its words and literals.
	terms []string
}

// with returns a body that has some more code.
func (b body) with(tokens []comments.Lexeme) body {
	var text strings.Builder
	text.WriteString(b.text)
	for _, token := range tokens {
		piece := token.Text
		if piece == "," || piece == ";" {
			continue
		}
		if token.IsLiteral {
			piece = strings.ReplaceAll(piece, "'", `"`)
		}
		if token.IsLiteral || token.IsWord {
			b.terms = append(b.terms, piece)
		}
		text.WriteString(piece)
		text.WriteByte(0)
	}
	b.text = text.String()
	return b
}

// placeholderWords are all the words of bodies that anyone might write, such as "pass" or "expect(true).toBe(true)".
var placeholderWords = strings.Fields(`0 1 2 true false none nil null pass return end self this t pytest assert assertions
	asserttrue assertfalse assertequal assertequals assert_eq assert_equal expect tobe toequal tobetruthy to be eq ok equal
	strictequal skip skipnow skiptest pending todo unimplemented fail parallel log print println console
	raise throw new error exception assertionerror notimplementederror panic fatal`)

// isTrivial reports whether a body has only such words, and so could be any test's. Its messages do not count.
func (b body) isTrivial() bool {
	return !slices.ContainsFunc(b.terms, func(term string) bool {
		return !strings.HasPrefix(term, `"`) && !slices.Contains(placeholderWords, strings.ToLower(term))
	})
}

// keptIn returns how many of a body's terms a later one still has.
func (b body) keptIn(later body) int {
	available := map[string]int{}
	for _, term := range later.terms {
		available[term]++
	}
	kept := 0
	for _, term := range b.terms {
		if available[term] > 0 {
			available[term]--
			kept++
		}
	}
	return kept
}

// couldBecome reports whether a later body is an edit of this one, which keeps more than half of it.
func (b body) couldBecome(later body) bool {
	return b.text == later.text || 2*b.keptIn(later) > len(b.terms)
}

// isWhollyIn reports whether a later body only adds to this one.
func (b body) isWhollyIn(later body) bool {
	return b.keptIn(later) == len(b.terms)
}
