package redact

import (
	"regexp"
	"strings"
)

// marks matches a Mark, with the number that keeps apart two names that differed only in their secrets.
var marks = compiled(regexp.QuoteMeta(Mark) + `(?:#\d+)?`)

// Unnumbered returns a name without the numbers of its marks.
func Unnumbered(name string) string {
	return marks().ReplaceAllLiteralString(name, Mark)
}

// Fits reports whether two texts may be the same one, with secrets stripped from either.
func Fits(a, b string) bool {
	return a == b || standsFor(a, b) || standsFor(b, a)
}

// standsFor reports whether a text is the redacted one with something in the place of each mark.
func standsFor(redacted, text string) bool {
	if !strings.Contains(redacted, Mark) {
		return false
	}

	// The text must have all that was kept around the marks, in the same order.
	kept := marks().Split(redacted, -1)
	rest, starts := strings.CutPrefix(text, kept[0])
	rest, ends := strings.CutSuffix(rest, kept[len(kept)-1])
	if !starts || !ends {
		return false
	}
	for _, between := range kept[1 : len(kept)-1] {
		_, after, found := strings.Cut(rest, between)
		if !found {
			return false
		}
		rest = after
	}
	return rest != "" // What is left stands in the place of the last mark.
}
