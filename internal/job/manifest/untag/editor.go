package untag

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An editor is a text that is being cut.
type editor struct {
	Rewrite
	language   language
	mayRetitle bool
	// originalLines holds, for each byte of the text, the line that it was on before any cut.
	originalLines []int32
}

func newEditor(text string) *editor {
	e := &editor{Rewrite: Rewrite{Text: text}, originalLines: make([]int32, len(text))}
	line := int32(1)
	for i := range len(text) {
		e.originalLines[i] = line
		if text[i] == '\n' {
			line++
		}
	}
	return e
}

// remove makes the cuts for a tag that wanted accepts, and returns how many it made.
// It looks for cuts anew after each one, since a cut can leave the next item alone in its list.
func (e *editor) remove(tag string, wanted func(cut) bool) int {
	isAllowed := func(c cut) bool {
		if c.inTitle && !e.mayRetitle {
			return false
		}
		return !e.language.isInString(e.Text, c) && wanted(c)
	}

	count := 0
	for {
		cuts := e.language.cuts(e.Text, tag)
		i := slices.IndexFunc(cuts, isAllowed)
		if i < 0 {
			break
		}
		e.delete(cuts[i])
		count++
	}

	if count > 0 {
		e.Removed = append(e.Removed, tag)
	}
	return count
}

func (e *editor) delete(c cut) {
	e.Text = e.Text[:c.from] + e.Text[c.to:]
	e.originalLines = slices.Delete(e.originalLines, c.from, c.to)
	e.Retitled = e.Retitled || c.inTitle
}

// places returns the lines on which the text still mentions some tags.
func (e *editor) places(tags ...string) []Place {
	var places []Place
	for _, tag := range tags {
		for _, offset := range mentions(e.Text, tag) {
			places = append(places, Place{
				Tag:    tag,
				Before: int(e.originalLines[offset]),
				After:  1 + strings.Count(e.Text[:offset], "\n"),
			})
		}
	}
	return slices.Compact(places)
}

// mentions returns the offsets at which a text may mean a tag, in any runner's spelling.
func mentions(text, tag string) []int {
	name := strings.TrimPrefix(tag, "@")
	// Every spelling starts the same, and looking for that spares most files the pattern.
	if stem, _, _ := strings.Cut(name, "-"); !strings.Contains(text, stem) {
		return nil
	}

	// A hyphen may be written as an underscore, or as the colon of a pair in Ruby.
	pattern := `(` + strings.ReplaceAll(regexp.QuoteMeta(name), "-", `(?:[-_]|: *['":]?)`) + `)`
	isPlainWord := !strings.ContainsAny(name, "-0123456789")
	if isPlainWord { // It is a tag only where it is written as one.
		pattern = `(?:[@:'"]|mark\.|%[wi].*?|, *|Category.*?)` + pattern
	}

	var offsets []int
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(text, -1) {
		found := group(match, 1)
		before, _ := utf8.DecodeLastRuneInString(text[:found.from])
		after, _ := utf8.DecodeRuneInString(text[found.to:])
		if !isWordCharacter(before) && !isWordCharacter(after) {
			offsets = append(offsets, found.from)
		}
	}
	return offsets
}

func isWordCharacter(c rune) bool {
	return c == '-' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
}
