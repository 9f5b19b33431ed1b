package refusal

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrCursor refuses a cursor that no page of a list gave.
var ErrCursor = Invalid("the cursor is not one that this list gave; start again without it")

// MaxName is the longest that the name of a suite, run, variant, branch or label may be, in bytes.
const MaxName = 500

// CheckName refuses a name that could not be stored, shown on one line, or be a segment of a path.
// The message calls the name by what, such as "a branch".
func CheckName(what, name string) error {
	isOneLine := utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
	isDotSegment := name == "." || name == ".."
	if len(name) > MaxName || isDotSegment || !isOneLine {
		return Invalid("%s cannot be %.60q: a name is one line of UTF-8, of at most %d bytes, and more than dots",
			what, name, MaxName)
	}
	return nil
}
