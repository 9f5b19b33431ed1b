package result

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Some frameworks write a value into a title that is new each time, such as a seed or an object's address.
// A result keeps its titles as the runner wrote them, since the value helps to replay a failure. But what
// identifies the test is its lasting name, in which GeneratedMark stands for each such value.

// GeneratedMark takes the place of a generated value in a lasting name.
const GeneratedMark = "…"

// A GeneratedForm is one way in which frameworks write a generated value.
// IDs are hashes of lasting names, so a change to these forms changes the IDs of the tests that have them.
type GeneratedForm struct {
	// Clue is text that every title with this form has. It spares other titles the pattern.
	Clue string `json:"clue"`
	// Pattern has two groups, for what comes before the value and after it. Hooks apply it too, so it must mean
	// the same in Go, JavaScript, Python and Ruby.
	Pattern string `json:"pattern"`
}

const (
	hexDigit = `[0-9a-f]`
	address  = `[0-9a-fA-F]{7,16}`
	// wordEnd also keeps out the host of an email address.
	wordEnd = `($|[^0-9A-Za-z.-]|[.-]$|[.-][^0-9A-Za-z])`
	// javaHash is a number of 31 bits with 6 digits or more, as all but one in 2,000 have.
	// It does not start with 123, as the password in "logs in with Admin@123456" does.
	javaHash = `(?:[89a-f]` + hexDigit + `{5,6}|[2-7]` + hexDigit + `{5,7}|1[013-9a-f]` + hexDigit + `{4,6}|12[0-24-9a-f]` +
		hexDigit + `{3,5})`
)

// GeneratedForms are the forms that nobody writes by hand. A number, date or UUID alone may be a constant, and is not here.
var GeneratedForms = []GeneratedForm{
	{Clue: "seed=", Pattern: `(\(with seed=)-?[0-9][0-9.e+]*(\))`},                    // fast-check
	{Clue: "seed=", Pattern: `(seed=\[)[0-9A-F]{12,16}(?::[0-9A-F]{12,16})*(\])`},     // Java's randomizedtesting
	{Clue: "0x", Pattern: `( at 0x)` + address + `(>)`},                               // <function f at 0x7f3a2c1d9e50>
	{Clue: "0x", Pattern: `(object[ _]at[ _]0x)` + address + `()`},                    // the same, made into a method's name
	{Clue: " id='", Pattern: `(Mock [^<>]*id=')[0-9]{7,}('>)`},                        // <Mock id='140234567890'>
	{Clue: "0x", Pattern: `((?:#<[A-Z][A-Za-z0-9_:]*|>):0x)` + address + `()`},        // #<Row:0x000055d5c8a3b2c8>
	{Clue: "0x", Pattern: `((?:HASH|ARRAY|CODE|SCALAR)\(0x)` + address + `(\))`},      // Perl's HASH(0x55d5c8a3b2c8)
	{Clue: "0x", Pattern: `(\(\*[^()]+\)\(0x)` + address + `(\))`},                    // Go's (*cart.Row)(0xc000012345)
	{Clue: "0x", Pattern: `(0x)(?:c00|1400)` + hexDigit + `{7}` + `($|[^0-9A-Za-z])`}, // an address in Go's heap
	{Clue: "$$Lambda", Pattern: `(\$\$Lambda)[$/][0-9a-fx$/.]*@` + hexDigit + `+()`},  // Cart$$Lambda/0x00007f01@1b6d3586
	{Clue: "@", Pattern: `([A-Z][A-Za-z0-9_$]*;?@)` + javaHash + wordEnd},             // Row@639aba11
	{Clue: "hashCode: ", Pattern: `(Mock for [A-Za-z0-9_$]+, hashCode: )[0-9]+()`},    // Mockito
}

var generatedPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, form := range GeneratedForms {
		patterns = append(patterns, regexp.MustCompile(form.Pattern))
	}
	return patterns
})

// mayHoldGenerated rules out nearly all titles in one pass. Each form's clue has one of the things that it looks for.
func mayHoldGenerated(text string) bool {
	for i := 1; i < len(text); i++ {
		if !endsClue[text[i]] {
			continue
		}
		switch text[i-1 : i+1] {
		case "d=", "0x", "$$", "e:":
			return true
		}
		if text[i] == '@' {
			return true
		}
	}
	return false
}

var endsClue = [256]bool{'=': true, 'x': true, '$': true, ':': true, '@': true}

// LastingText returns a title, a parameter set or a full name with GeneratedMark for each generated value.
func LastingText(text string) string {
	if !mayHoldGenerated(text) {
		return text
	}
	for i, form := range GeneratedForms {
		if strings.Contains(text, form.Clue) {
			text = generatedPatterns()[i].ReplaceAllString(text, "${1}"+GeneratedMark+"${2}")
		}
	}
	return text
}

func holdsGenerated(text string) bool { return LastingText(text) != text }

// HasGeneratedName reports whether the test's name holds a generated value.
func (t Test) HasGeneratedName() bool {
	return holdsGenerated(t.Params) || slices.ContainsFunc(t.Path, holdsGenerated)
}

// Lasting returns the test under its lasting name.
func (t Test) Lasting() Test {
	if !t.HasGeneratedName() {
		return t
	}
	t.Params = LastingText(t.Params)
	t.Path = slices.Clone(t.Path)
	for i, title := range t.Path {
		t.Path[i] = LastingText(title)
	}
	return t
}

// seedSuffix is what fast-check adds to the title that the test's author wrote.
const seedSuffix = " (with seed=" + GeneratedMark + ")"

// SourceTitle returns a title's lasting form, without a seed that its framework has added.
func SourceTitle(title string) string { return strings.TrimSuffix(LastingText(title), seedSuffix) }

// WithoutSeed returns the test under the title that its source has, if its framework has added a seed to that.
func (t Test) WithoutSeed() (_ Test, hadSeed bool) {
	title, hadSeed := strings.CutSuffix(LastingText(t.Title()), seedSuffix)
	if !hadSeed {
		return t, false
	}
	t = t.Lasting()
	t.Path = append(slices.Clone(t.Path[:len(t.Path)-1]), title)
	return t, true
}

// markInPlace matches a mark that stands for a value, and not one that a person has typed, as in "Loading…".
var markInPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(seed=\\?\[?|0x|id='|Lambda|@|hashCode: )` + GeneratedMark)
})

// Varies reports whether a title holds a generated value, or the mark for one.
func Varies(title string) bool {
	lasting := LastingText(title)
	return strings.Contains(lasting, GeneratedMark) && markInPlace().MatchString(lasting)
}

// TitlePattern returns a regular expression for a title or a name, whatever its generated values will be at the next start.
func TitlePattern(title string) string {
	const anyValue = `[-+.:@$$0-9A-Fa-fx]+` // In a replacement, $$ is one dollar sign.
	return markInPlace().ReplaceAllString(regexp.QuoteMeta(LastingText(title)), "${1}"+anyValue)
}

// IsWrittenLike reports whether two tests have the same titles and parameters, down to their generated values.
func (t Test) IsWrittenLike(u Test) bool {
	return t.Params == u.Params && slices.Equal(t.Path, u.Path)
}

// LiteralIDs returns the IDs that a test with a generated name had while IDs were hashes of titles as they are written.
// Where its seed is pinned, a manifest or a stored rule may still name it so.
func (t Test) LiteralIDs() []string {
	if !t.HasGeneratedName() {
		return nil
	}
	ids := []string{t.hashAsWritten()}
	if t.Ordinal > 0 { // The tests that it now shares a name with may have had other names then.
		t.Ordinal = 0
		ids = append(ids, t.hashAsWritten())
	}
	return ids
}
