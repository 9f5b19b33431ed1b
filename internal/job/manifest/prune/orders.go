package prune

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/entrycheck"
	"sickbay/internal/job/manifest/untag"
)

// fileTests are the quarantined tests that one file may declare.
type fileTests struct {
	// released are the tests of the entries that go, and staying those of the entries that stay.
	released, staying []*result.Result
	// namedWithTag means that an entry which stays names one of them by a title that may have a tag in it.
	namedWithTag bool
}

// untagOrders says what to take out of each file that may declare a released test.
func untagOrders(m *manifest.Manifest, proposals []proposal, filesOf fileFinder) map[string]untag.Order {
	unused := unusedTags(m, proposals)
	released := releasedTags(proposals)
	var staying []string
	for _, e := range m.Entries {
		if !slices.Contains(unused, e.Tag) {
			staying = append(staying, e.Tag)
		}
	}

	orders := map[string]untag.Order{}
	for file, tests := range testsByFile(proposals, filesOf) {
		if len(tests.released) == 0 {
			continue
		}

		unseen := unseenEntries(proposals, file, tests.released[0].Scope)
		order := untag.Order{
			Tags:       unused,
			Released:   released,
			Staying:    staying,
			Marked:     tests.countMarked(),
			Shared:     len(tests.staying) > 0 || len(unseen) > 0,
			KeepTitles: tests.namedWithTag || slices.ContainsFunc(unseen, dependsOnTitle),
		}
		if order.Marked > 0 && !m.Policy.Protected.HasTag(entrycheck.Marker) {
			order.Marker = entrycheck.Marker
		}
		orders[file] = order
	}
	return orders
}

func testsByFile(proposals []proposal, filesOf fileFinder) map[string]*fileTests {
	byFile := map[string]*fileTests{}
	for _, p := range proposals {
		for _, record := range p.tests {
			test := record.Result()
			for _, file := range filesOf(test) {
				if byFile[file] == nil {
					byFile[file] = &fileTests{}
				}
				byFile[file].add(test, p)
			}
		}
	}
	return byFile
}

// add counts a test that a proposal's entry picks.
func (f *fileTests) add(test *result.Result, p proposal) {
	if p.removes() {
		f.released = append(f.released, test)
		return
	}
	f.staying = append(f.staying, test)
	if p.entry.Test != "" && strings.Contains(test.Name(), "@") {
		f.namedWithTag = true
	}
}

// countMarked counts the released tests that "manifest check" would refuse, for a marker with no entry.
func (f *fileTests) countMarked() int {
	declarations := map[string]bool{}
	for _, test := range f.released {
		hasAnotherEntry := slices.ContainsFunc(f.staying, func(other *result.Result) bool { return other.Equal(test.Test) })
		if rule.HasTag(test, entrycheck.Marker) && !hasAnotherEntry {
			declarations[strings.Join(test.Path, "\x00")] = true // parameter sets and projects share a declaration
		}
	}
	return len(declarations)
}

// unseenEntries returns the entries that stay, whose tests the history does not know, and that may pick a test in a file.
// The scope is that of the file's tests, which is a package or a class where it is not the file itself.
func unseenEntries(proposals []proposal, file, scope string) []manifest.Entry {
	var entries []manifest.Entry
	for _, p := range proposals {
		mayBeHere := p.entry.Scope == "" || p.entry.Scope == file || p.entry.Scope == scope
		if !p.removes() && len(p.tests) == 0 && mayBeHere {
			entries = append(entries, p.entry)
		}
	}
	return entries
}

// dependsOnTitle reports whether taking a tag out of a title could make an entry miss its test. An ID is a hash of the title.
func dependsOnTitle(e manifest.Entry) bool {
	return strings.Contains(e.Test, "@") || result.IsID(e.Test)
}

// strandedTests returns the released tests whose marker is in none of their files, as when they inherit it.
func strandedTests(
	proposals []proposal, orders map[string]untag.Order, changes []source.TagRemoval, filesOf fileFinder,
) []string {
	hadMarker := filesWithMarker(changes)
	isDealtWith := func(file string) bool { return orders[file].Marker == "" || hadMarker[file] }

	var names []string
	for _, p := range proposals {
		if !p.removes() {
			continue
		}
		for _, record := range p.tests {
			test := record.Result()
			if !rule.HasTag(test, entrycheck.Marker) || slices.ContainsFunc(filesOf(test), isDealtWith) {
				continue
			}
			names = append(names, test.String())
		}
	}

	slices.Sort(names)
	return slices.Compact(names)
}

// filesWithMarker returns the files in which the marker was found, whether it was removed or left for a person.
func filesWithMarker(changes []source.TagRemoval) map[string]bool {
	isMarker := func(place untag.Place) bool { return place.Tag == entrycheck.Marker }
	files := map[string]bool{}
	for _, change := range changes {
		if slices.Contains(change.Removed, entrycheck.Marker) || slices.ContainsFunc(change.Left, isMarker) {
			files[change.File] = true
		}
	}
	return files
}
