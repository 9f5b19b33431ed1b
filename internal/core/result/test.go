// Package result holds the words for what a runner did: tests, attempts,
// results, reports and parts. It does no I/O.
package result

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// A Test says which test a result belongs to, wherever and whenever it ran.
type Test struct {
	// Scope is the file, class or package, relative to the repository.
	Scope string
	// Path holds the titles from the outermost group to the test's own. It is never empty.
	Path []string
	// Params is the parameter set as the runner appends it to the last title, such as "[a-b]".
	Params string
	// Ordinal tells apart tests that share everything above. The first has 0.
	Ordinal int32
	// Style says how titles are joined. It is no part of the test's identity.
	Style Style
}

// A Style is a family of runners that write names alike.
type Style uint8

// Only in StyleGo are the leading titles tests themselves. Elsewhere they are groups.
const (
	StyleArrow  Style = iota // cart › adds an item
	StyleSpace               // cart adds an item
	StylePython              // TestCart::test_add[2]
	StyleGo                  // TestCart/adds_an_item
)

// Separator returns the text between two titles of a full name.
func (s Style) Separator() string {
	return [...]string{" › ", " ", "::", "/"}[s]
}

// Name returns the full name, without the scope.
func (t Test) Name() string {
	return strings.Join(t.Path, t.Style.Separator()) + t.Params
}

// Title returns the test's own last title, without its parameters.
func (t Test) Title() string { return t.Path[len(t.Path)-1] }

// String returns the name and scope for use in a sentence.
func (t Test) String() string {
	if t.Scope == "" {
		return t.Name()
	}
	return t.Name() + " (" + t.Scope + ")"
}

// Equal reports whether t and u are the same test. Their generated values may differ.
func (t Test) Equal(u Test) bool {
	if t.Scope != u.Scope || t.Ordinal != u.Ordinal {
		return false
	}
	return lastsAlike(t.Params, u.Params) && slices.EqualFunc(t.Path, u.Path, lastsAlike)
}

func lastsAlike(a, b string) bool { return a == b || LastingText(a) == LastingText(b) }

// Parent returns the test that t is a subtest or a parameter set of.
func (t Test) Parent() (Test, bool) {
	switch {
	case t.Params != "":
		t.Params = ""
		t.Ordinal = 0
	case t.Style == StyleGo && len(t.Path) > 1:
		if t.Ordinal > 0 && Varies(t.Title()) {
			t.Ordinal = 0 // Go gives no two subtests one title, so the ordinal came from the generated value.
		}
		t.Path = t.Path[:len(t.Path)-1]
	default:
		return Test{}, false
	}
	return t, true
}

// Within reports whether t is outer, or a subtest or parameter set of it.
func (t Test) Within(outer Test) bool {
	for !t.Equal(outer) {
		parent, hasParent := t.Parent()
		if !hasParent {
			return false
		}
		t = parent
	}
	return true
}

// IDs are stored in manifests, so a change to what ID hashes needs a new prefix.
const (
	idPrefix = "t1-"
	idBytes  = 10
)

// ID returns a short, stable key for the test, which is a hash of its lasting name. Hooks compute it too.
func (t Test) ID() string { return t.Lasting().hashAsWritten() }

// hashAsWritten returns a key in the form of an ID, for the test with the very titles that it has.
func (t Test) hashAsWritten() string {
	const separator = 0
	fields := make([]byte, 0, 256) // This stays on the stack, which matters since a history does it for every result.
	fields = append(fields, t.Scope...)
	fields = append(fields, separator)
	fields = append(fields, t.Params...)
	fields = append(fields, separator)
	fields = strconv.AppendInt(fields, int64(t.Ordinal), 10)
	for _, title := range t.Path {
		fields = append(fields, separator)
		fields = append(fields, title...)
	}
	sum := sha256.Sum256(fields)

	id := fields[:0] // The same buffer serves again.
	id = append(id, idPrefix...)
	id = hex.AppendEncode(id, sum[:idBytes])
	return string(id)
}

// IsID reports whether s has the form of a test's ID.
func IsID(s string) bool {
	digits, ok := strings.CutPrefix(s, idPrefix)
	return ok && len(digits) == 2*idBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// SplitParams separates a method's name from the parameter set that follows it,
// as in "test_add[2]" and "Add(1, 2)". A title in prose is returned whole.
func SplitParams(name string) (title, params string) {
	endsInBracket := name != "" && strings.ContainsRune(")]}", rune(name[len(name)-1]))
	if !endsInBracket {
		return name, ""
	}
	end := strings.IndexAny(name, "([{ ")
	isMethod := end > 0 && name[end] != ' '
	if !isMethod {
		return name, ""
	}
	return name[:end], name[end:]
}

// Outermost returns the Java class that holds a nested one, which shares its file and its hooks.
func Outermost(class string) string {
	outer, _, _ := strings.Cut(class, "$")
	return outer
}

// Tag returns a runner's tag, marker or category in the form that results keep.
func Tag(name string) string { return "@" + strings.TrimPrefix(name, "@") }
