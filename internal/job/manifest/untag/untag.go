// Package untag takes tags out of tests' source. It edits only forms that it is sure of, and reports the rest. It does no I/O.
package untag

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Order says what to take out of a file.
type Order struct {
	Tags []string
	// Marker, if set, is a tag that all quarantined tests may have, and Marked counts the tests here that must lose it.
	Marker string
	Marked int
	// Shared means that tests which stay quarantined may be here too. Then a marker goes only from beside one of Released.
	Shared   bool
	Released []string
	// Staying are the tags of the entries that stay. A file that has one is Shared, whatever the history knows.
	Staying []string
	// KeepTitles means that something names a test here by a title that has a tag.
	KeepTitles bool
}

// A Place is where a tag still is: its line before the edit, and after it.
type Place struct {
	Tag           string
	Before, After int
}

// A Use is a file that has a tag, on so many declarations for sure.
type Use struct {
	File, Tag    string
	Declarations int
}

// An Edit is what became of a file.
type Edit struct {
	Text    string
	Removed []string
	// Retitled means that a title changed, and with it a test's ID.
	Retitled bool
	Left     []Place
}

// An editor is a text that is being cut, with the line that each byte came from.
type editor struct {
	Edit
	language
	lines  []int32
	titles bool
}

// Apply carries out an order on a file's text. Every byte that it does not delete stays as it is.
func Apply(file, text string, o Order) Edit {
	if strings.Contains(text, "\x00") { // UTF-16
		return Edit{Text: text, Left: Find(text, append(slices.Clone(o.Tags), o.Marker))}
	}
	// Snapshots and screenshots are filed under their tests' titles.
	filed := strings.Contains(text, "Snapshot(") || strings.Contains(text, "Screenshot(")
	e := newEditor(text)
	e.language, e.titles = languages()[path.Ext(file)], !o.KeepTitles && !filed
	o.Shared = o.Shared || len(Find(text, o.Staying)) > 0
	markers := 0
	if o.Marker != "" && !slices.Contains(o.Tags, o.Marker) {
		markers = e.remove(o.Marker, func(c cut) bool {
			return !o.Shared || slices.ContainsFunc(o.Released, func(tag string) bool { return len(mentions(c.declaration, tag)) > 0 })
		})
	}
	for _, tag := range o.Tags {
		e.remove(tag, func(cut) bool { return true })
	}
	if e.Left = e.places(o.Tags...); o.Marker != "" && !slices.Contains(o.Tags, o.Marker) && (!o.Shared || markers < o.Marked) {
		e.Left = append(e.Left, e.places(o.Marker)...)
	}
	return e.Edit
}

// Find returns where a text has some tags.
func Find(text string, tags []string) []Place {
	text, _, _ = transform.String(utf.BOMOverride(transform.Nop), text)
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return tag == "" || len(mentions(text, tag)) == 0 })
	if len(tags) == 0 {
		return nil
	}
	return newEditor(text).places(tags...)
}

// single matches the declaration of one test, and not of a group.
var single = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(lineStart + `(?:(?:it|test|specify|example|scenario)(?:\.(?:only|skip|concurrent))?[ (]|(?:\w+ )*(?:def|void|fun) )`)
})

// Reach returns how many declarations in a file surely have a tag, and the text that decides which tests get it.
// That is those declarations if each is of one test, and else the whole file.
func Reach(file, text, tag string) (declarations int, deciding string) {
	text = strings.ReplaceAll(text, "\r", "")
	l := languages()[path.Ext(file)]
	if l.cuts == nil {
		return 0, text
	}
	cuts := slices.DeleteFunc(l.cuts(text, strings.TrimPrefix(tag, "@")), func(c cut) bool { return l.quoted(text[:c.from]) })
	if len(cuts) == 0 || len(cuts) != len(mentions(text, tag)) || slices.ContainsFunc(cuts, func(c cut) bool { return !single().MatchString(c.declaration) }) {
		deciding = text
	}
	for i, c := range cuts {
		if i == 0 || c.declaration != cuts[i-1].declaration || c.from-cuts[i-1].from >= len(c.declaration) { // one may have it twice
			declarations, deciding = declarations+1, deciding+c.declaration
		}
	}
	return declarations, deciding
}

func newEditor(text string) *editor {
	e, line := &editor{Edit: Edit{Text: text}, lines: make([]int32, len(text))}, int32(1)
	for i := range len(text) {
		if e.lines[i] = line; text[i] == '\n' {
			line++
		}
	}
	return e
}

// remove makes one cut at a time, since each can leave the next item alone in its list. It returns how many.
func (e *editor) remove(tag string, wanted func(cut) bool) (count int) {
	for e.cuts != nil {
		cuts := e.cuts(e.Text, strings.TrimPrefix(tag, "@"))
		i := slices.IndexFunc(cuts, func(c cut) bool { return (e.titles || !c.title) && !e.quoted(e.Text[:c.from]) && wanted(c) })
		if i < 0 {
			break
		}
		c := cuts[i]
		e.Text, e.lines = e.Text[:c.from]+e.Text[c.to:], slices.Delete(e.lines, c.from, c.to)
		if e.Retitled, count = e.Retitled || c.title, count+1; count == 1 {
			e.Removed = append(e.Removed, tag)
		}
	}
	return count
}

func (e *editor) places(tags ...string) (places []Place) {
	for _, tag := range tags {
		for _, at := range mentions(e.Text, tag) {
			places = append(places, Place{tag, int(e.lines[at]), 1 + strings.Count(e.Text[:at], "\n")})
		}
	}
	return slices.Compact(places)
}

// mentions returns where a text may mean a tag, in any runner's spelling.
func mentions(text, tag string) (offsets []int) {
	name := strings.TrimPrefix(tag, "@")
	if stem, _, _ := strings.Cut(name, "-"); !strings.Contains(text, stem) {
		return nil
	}
	pattern := `()(` + strings.ReplaceAll(regexp.QuoteMeta(name), "-", `(?:[-_]|: *['":]?)`) + `)`
	if !strings.ContainsAny(name, "-0123456789") { // a plain word is a tag only where it is written as one
		pattern = `([@:'"]|mark\.|%[wi].*?|, *|Category.*?)` + pattern[2:]
	}
	inWord := func(c rune, _ int) bool { return c == '-' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(text, -1) {
		if !inWord(utf8.DecodeLastRuneInString(text[:m[4]])) && !inWord(utf8.DecodeRuneInString(text[m[5]:])) {
			offsets = append(offsets, m[4])
		}
	}
	return offsets
}
