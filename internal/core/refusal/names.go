package refusal

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrCursor is for a cursor that no page gave.
var ErrCursor = Invalid("the cursor is not one that this list gave; start again without it")

// MaxName is the longest that the name of a suite, run, variant, branch or label may be, in bytes.
const MaxName = 500

// CheckName refuses a name that could not be stored, shown on one line, or be a segment of a path.
func CheckName(what, name string) error {
	if len(name) > MaxName || name == "." || name == ".." || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return Invalid("%s cannot be %.60q: a name is one line of UTF-8, of at most %d bytes, and more than dots", what, name, MaxName)
	}
	return nil
}
