package prune

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/untag"
)

// A fileFinder returns the files that may declare a test.
type fileFinder func(*result.Result) []string

// releasedTags returns the tags of the removed entries.
func releasedTags(proposals []proposal) []string {
	var tags []string
	for _, e := range removedEntries(proposals) {
		if e.Tag != "" && !slices.Contains(tags, e.Tag) {
			tags = append(tags, e.Tag)
		}
	}
	return tags
}

// unusedTags returns the tags that go with the removed entries: those that no other entry, and no protection, uses.
func unusedTags(m *manifest.Manifest, proposals []proposal) []string {
	entriesWith := map[string]int{}
	for _, e := range m.Entries {
		entriesWith[e.Tag]++
	}

	var tags []string
	for _, e := range removedEntries(proposals) {
		entriesWith[e.Tag]--
		if e.Tag != "" && entriesWith[e.Tag] == 0 && !m.Policy.Protected.HasTag(e.Tag) {
			tags = append(tags, e.Tag)
		}
	}
	return tags
}

// tagUses are the places where the source has the tags of the entries that are to go.
type tagUses struct {
	all     []untag.Use
	filesOf fileFinder
	// retagged reports whether a file may give its tag to other tests than it did at some commits.
	retagged func(use untag.Use, commits []string) bool
}

// keepUnjudgedTags keeps each entry that was to go, if the source gives its tag to something that the history has not judged.
// Removing that entry would return a test to the gate with no evidence that it is well.
func keepUnjudgedTags(m *manifest.Manifest, proposals []proposal, uses tagUses) {
	unused := unusedTags(m, proposals)
	for _, use := range uses.all {
		declarations, commits := uses.judged(use, proposals)
		// If the tag stays, the declarations that are left over may be another entry's.
		hasUnjudged := use.Declarations > declarations && slices.Contains(unused, use.Tag)

		for i := range proposals {
			p := &proposals[i]
			if !p.removes() || !uses.covers(*p, use) {
				continue
			}
			switch {
			case uses.retagged(use, commits):
				p.keep(use.File + " has changed since the last trusted run, " +
					"and may give the tag to a test that has not been judged")
			case hasUnjudged:
				p.keep(use.File + " gives the tag to a test that has not been judged; " +
					"run it on the default branch, or take the tag off it")
			}
		}
	}
}

// covers reports whether a proposal's entry picks the tests that get their tag from a use.
func (u tagUses) covers(p proposal, use untag.Use) bool {
	if p.entry.Tag != use.Tag {
		return false
	}
	if p.entry.Scope == "" {
		return true
	}
	for _, record := range p.tests {
		if slices.Contains(u.filesOf(record.Result()), use.File) {
			return true
		}
	}
	return false
}

// judged counts the declarations that the history has judged and that may get their tag from a use.
// It also returns the commits at which the tests with that tag were last seen.
func (u tagUses) judged(use untag.Use, proposals []proposal) (declarations int, commits []string) {
	declared := map[string]bool{}
	for _, p := range proposals {
		if p.entry.Tag != use.Tag {
			continue
		}
		for _, record := range p.tests {
			commits = append(commits, record.Commit)
			files := u.filesOf(record.Result())
			// A test whose own files lack the tag inherits it, from anywhere.
			if slices.Contains(files, use.File) || !u.anyHasTag(files, use.Tag) {
				declared[record.Case.Scope+"\x00"+strings.Join(record.Case.Path, "\x00")] = true
			}
		}
	}
	return len(declared), slices.Compact(commits)
}

func (u tagUses) anyHasTag(files []string, tag string) bool {
	return slices.ContainsFunc(u.all, func(use untag.Use) bool {
		return use.Tag == tag && slices.Contains(files, use.File)
	})
}
