package prune

import (
	"cmp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/entrycheck"
	"sickbay/internal/job/manifest/untag"
)

// Spent returns the tags that go with the removed entries: those that no other entry, and no protection, uses.
func Spent(m *manifest.Manifest, findings []Proposal) (tags []string) {
	uses := map[string]int{}
	for _, e := range m.Entries {
		uses[e.Tag]++
	}
	for _, e := range Removed(findings) {
		if uses[e.Tag]--; e.Tag != "" && uses[e.Tag] == 0 && !m.Policy.Protected.HasTag(e.Tag) {
			tags = append(tags, e.Tag)
		}
	}
	return tags
}

// Released returns the tags of the removed entries.
func Released(findings []Proposal) (tags []string) {
	for _, e := range Removed(findings) {
		if e.Tag != "" && !slices.Contains(tags, e.Tag) {
			tags = append(tags, e.Tag)
		}
	}
	return tags
}

// Hold keeps each entry that was to go, if the source gives its tag to something that the history has not judged.
// retagged reports whether a use has changed since some commits.
func Hold(m *manifest.Manifest, findings []Proposal, uses []untag.Use, filesOf func(*result.Result) []string, retagged func(untag.Use, []string) bool) {
	spent := Spent(m, findings)
	for _, u := range uses {
		var commits []string
		judged := map[string]bool{}
		isHere := func(t trackrecord.Record) bool { return slices.Contains(filesOf(t.Result()), u.File) }
		for _, f := range findings {
			if f.Entry.Tag != u.Tag {
				continue
			}
			for _, t := range f.Tests {
				commits = append(commits, t.Commit)
				files := filesOf(t.Result())
				// One whose own files lack the tag inherits it, from anywhere.
				if isHere(t) || !slices.ContainsFunc(uses, func(own untag.Use) bool { return own.Tag == u.Tag && slices.Contains(files, own.File) }) {
					judged[t.Case.Scope+"\x00"+strings.Join(t.Case.Path, "\x00")] = true
				}
			}
		}
		for i, f := range findings {
			switch {
			case f.Action != trackrecord.Remove || f.Entry.Tag != u.Tag || f.Entry.Scope != "" && !slices.ContainsFunc(f.Tests, isHere):
			case retagged(u, slices.Compact(commits)):
				findings[i].Action, findings[i].Why = trackrecord.Keep, u.File+" has changed since the last trusted run, and may give the tag to a test that has not been judged"
			case u.Declarations > len(judged) && slices.Contains(spent, u.Tag): // else the rest may be another entry's
				findings[i].Action, findings[i].Why = trackrecord.Keep, u.File+" gives the tag to a test that has not been judged; run it on the default branch, or take the tag off it"
			}
		}
	}
}

// Orders says what to take out of each file that may declare a released test.
func Orders(m *manifest.Manifest, findings []Proposal, filesOf func(*result.Result) []string) map[string]untag.Order {
	released, staying := map[string][]*result.Result{}, map[string][]*result.Result{}
	byName := map[*result.Result]bool{}
	for _, f := range findings {
		byFile := staying
		if f.Action == trackrecord.Remove {
			byFile = released
		}
		for _, t := range f.Tests {
			r := t.Result()
			byName[r] = f.Entry.Test != ""
			for _, file := range filesOf(r) {
				byFile[file] = append(byFile[file], r)
			}
		}
	}
	var kept []string
	for _, e := range m.Entries {
		kept = append(kept, e.Tag)
	}
	orders, spent, releasedTags := map[string]untag.Order{}, Spent(m, findings), Released(findings)
	kept = slices.DeleteFunc(kept, func(tag string) bool { return slices.Contains(spent, tag) })
	for file, tests := range released {
		// The history does not know the tests of every entry that stays.
		unknown := func(f Proposal) bool {
			return f.Action != trackrecord.Remove && len(f.Tests) == 0 && slices.Contains([]string{file, tests[0].Scope}, cmp.Or(f.Entry.Scope, file))
		}
		o := untag.Order{Tags: spent, Released: releasedTags, Staying: kept, Shared: len(staying[file]) > 0 || slices.ContainsFunc(findings, unknown)}
		if o.Marked = marked(tests, staying[file]); o.Marked > 0 && !m.Policy.Protected.HasTag(entrycheck.Marker) {
			o.Marker = entrycheck.Marker
		}
		o.KeepTitles = slices.ContainsFunc(staying[file], func(r *result.Result) bool { return byName[r] && strings.Contains(r.Name(), "@") }) ||
			slices.ContainsFunc(findings, func(f Proposal) bool {
				return unknown(f) && (strings.Contains(f.Entry.Test, "@") || result.IsID(f.Entry.Test))
			})
		orders[file] = o
	}
	return orders
}

// marked counts the released tests that "manifest check" would refuse, for a marker with no entry.
func marked(released, staying []*result.Result) int {
	tests := map[string]bool{}
	for _, r := range released {
		if rule.HasTag(r, entrycheck.Marker) && !slices.ContainsFunc(staying, func(other *result.Result) bool { return other.Equal(r.Test) }) {
			tests[strings.Join(r.Path, "\x00")] = true // parameter sets and projects share a declaration
		}
	}
	return len(tests)
}

// Stranded returns the released tests whose marker is in none of their files, as when they inherit it.
// found reports whether a file had it.
func Stranded(findings []Proposal, orders map[string]untag.Order, filesOf func(*result.Result) []string, found func(file string) bool) (tests []string) {
	for _, f := range findings {
		for _, t := range f.Tests {
			r := t.Result()
			dealtWith := func(file string) bool { return orders[file].Marker == "" || found(file) }
			if f.Action == trackrecord.Remove && rule.HasTag(r, entrycheck.Marker) && !slices.ContainsFunc(filesOf(r), dealtWith) {
				tests = append(tests, r.String())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tests)))
}
