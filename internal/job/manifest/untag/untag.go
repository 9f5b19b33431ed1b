// Package untag takes tags out of tests' source. It edits only forms that it is sure of, and reports the rest. It does no I/O.
package untag

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/report/charset"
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

// A Use is a file that has a tag, and the number of declarations there that surely have it.
type Use struct {
	File, Tag    string
	Declarations int
}

// A Rewrite is what taking tags out made of a file.
type Rewrite struct {
	Text    string
	Removed []string
	// Retitled means that a title changed, and with it a test's ID.
	Retitled bool
	Left     []Place
}

// Apply carries out an order on a file's text. Every byte that it does not delete stays as it is.
func Apply(file, text string, o Order) Rewrite {
	isUTF16 := strings.Contains(text, "\x00")
	if isUTF16 {
		return Rewrite{Text: text, Left: Find(text, append(slices.Clone(o.Tags), o.Marker))}
	}

	// Snapshots and screenshots are filed under their tests' titles.
	filesByTitle := strings.Contains(text, "Snapshot(") || strings.Contains(text, "Screenshot(")
	e := newEditor(text)
	e.language = languages()[path.Ext(file)]
	e.mayRetitle = !o.KeepTitles && !filesByTitle
	o.Shared = o.Shared || len(Find(text, o.Staying)) > 0

	// The marker goes first, while the tags beside it still show whose it is.
	hasOwnMarker := o.Marker != "" && !slices.Contains(o.Tags, o.Marker)
	markersRemoved := 0
	if hasOwnMarker {
		markersRemoved = e.remove(o.Marker, o.allowsMarkerCut)
	}
	for _, tag := range o.Tags {
		e.remove(tag, func(cut) bool { return true })
	}

	e.Left = e.places(o.Tags...)
	// In a shared file, the markers that are left belong to tests that stay, unless too few were removed.
	leftMarkersMatter := !o.Shared || markersRemoved < o.Marked
	if hasOwnMarker && leftMarkersMatter {
		e.Left = append(e.Left, e.places(o.Marker)...)
	}
	return e.Rewrite
}

// allowsMarkerCut reports whether a marker may be cut: any in a file that is not shared, and else one beside a released tag.
func (o Order) allowsMarkerCut(c cut) bool {
	if !o.Shared {
		return true
	}
	return slices.ContainsFunc(o.Released, func(tag string) bool { return len(mentions(c.declaration, tag)) > 0 })
}

// Find returns where a text has some tags.
func Find(text string, tags []string) []Place {
	text = charset.Decode(text)
	var present []string
	for _, tag := range tags {
		if tag != "" && len(mentions(text, tag)) > 0 {
			present = append(present, tag)
		}
	}
	if len(present) == 0 {
		return nil // Most files have no tag, and this spares them an editor.
	}
	return newEditor(text).places(present...)
}

// singleTest matches the declaration of one test, and not of a group.
var singleTest = sync.OnceValue(func() *regexp.Regexp {
	const (
		call     = `(?:it|test|specify|example|scenario)(?:\.(?:only|skip|concurrent))?[ (]`
		function = `(?:\w+ )*(?:def|void|fun) `
	)
	return regexp.MustCompile(lineStart + `(?:` + call + `|` + function + `)`)
})

// Reach returns how many declarations in a file surely have a tag, and the text that decides which tests get it.
// That is those declarations if each is of one test, and else the whole file.
func Reach(file, text, tag string) (declarations int, deciding string) {
	text = strings.ReplaceAll(text, "\r", "")
	l := languages()[path.Ext(file)]
	cuts := slices.DeleteFunc(l.cuts(text, tag), func(c cut) bool { return l.isInString(text, c) })

	isOfGroup := func(c cut) bool { return !singleTest().MatchString(c.declaration) }
	allMentionsAreKnown := len(cuts) > 0 && len(cuts) == len(mentions(text, tag))
	if !allMentionsAreKnown || slices.ContainsFunc(cuts, isOfGroup) {
		deciding = text
	}

	for i, c := range cuts {
		if i > 0 && inSameDeclaration(cuts[i-1], c) {
			continue // One declaration may have the tag twice.
		}
		declarations++
		deciding += c.declaration
	}
	return declarations, deciding
}

// inSameDeclaration reports whether two cuts are in one declaration, and not in two that read the same.
func inSameDeclaration(earlier, later cut) bool {
	return earlier.declaration == later.declaration && later.from-earlier.from < len(later.declaration)
}
