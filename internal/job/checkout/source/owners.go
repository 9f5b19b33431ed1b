package source

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// ownersFiles are the places of a CODEOWNERS file. The first that has one counts.
var ownersFiles = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}

// OwnersOf returns those that the text of a CODEOWNERS file gives a file.
func OwnersOf(text, file string) []string { return ownersIn(parseOwners(text, false), file) }

func ownersIn(sections map[string]section, files ...string) (named []string) {
	for _, file := range files {
		for _, s := range sections {
			named = append(named, s.ownersOf(norm.NFC.String(file))...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(named)))
}

// Owners returns those of each scope of some results, or nil if the repository has no CODEOWNERS.
// A scope that has several files, as a Go package does, has the owners of all.
func (t *Tree) Owners(ctx context.Context, results []*result.Result) map[string][]string {
	sections, owners := t.sections(ctx), map[string][]string{}
	if sections == nil {
		return nil
	}
	for _, r := range results {
		if _, known := owners[r.Scope]; !known && len(t.Files(ctx, r)) > 0 {
			owners[r.Scope] = ownersIn(sections, t.Files(ctx, r)...)
		}
	}
	return owners
}

// OwnersOf returns those of some files.
func (t *Tree) OwnersOf(ctx context.Context, files ...string) []string {
	return ownersIn(t.sections(ctx), files...)
}

func (t *Tree) sections(ctx context.Context) map[string]section {
	i := slices.IndexFunc(ownersFiles, t.exists)
	if i < 0 {
		return nil
	}
	return parseOwners(t.text(ctx, "", ownersFiles[i]), strings.HasPrefix(ownersFiles[i], ".gitlab/"))
}

// A section is lines of which the last that matches decides. GitHub has one, and GitLab adds up those of several.
type section []ownersLine

type ownersLine struct {
	patterns []string
	// clue is text that a file must have to match, which spares most lines the patterns.
	clue     string
	owners   []string
	excludes bool
}

func (s section) ownersOf(file string) (owners []string) {
	decided := false
	for _, line := range slices.Backward(s) {
		if decided && !line.excludes || !strings.Contains(file, line.clue) ||
			!slices.ContainsFunc(line.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }) {
			continue
		}
		if line.excludes {
			return nil
		}
		owners, decided = line.owners, true
	}
	return owners
}

var (
	header = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\^?\[([^\]]+)\](?:\[\d+\])?(\s.*)?$`) })
	// entry splits a pattern, in which a space can be escaped, from its owners.
	entry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((?:\\.|\S)+)(.*)$`) })
)

func parseOwners(text string, gitlab bool) map[string]section {
	text, _, _ = transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	sections, name, defaults := map[string]section{}, "", []string(nil)
	for line := range strings.Lines(norm.NFC.String(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if m := header().FindStringSubmatch(line); m != nil {
			name, defaults, gitlab = strings.ToLower(m[1]), mentions(m[2]), true
			continue
		}
		m := entry().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		pattern, excludes := strings.CutPrefix(m[1], "!")
		l := ownersLine{patterns: globs(pattern, gitlab), owners: mentions(m[2]), excludes: excludes}
		if l.clue, _, _ = strings.Cut(strings.Trim(pattern, "/*"), "*"); strings.ContainsAny(l.clue, `?\`) {
			l.clue = ""
		}
		if l.clue = strings.TrimSuffix(l.clue, "/"); l.owners == nil {
			l.owners = defaults
		}
		sections[name] = append(sections[name], l)
	}
	return sections
}

func mentions(text string) (owners []string) {
	text, _, _ = strings.Cut(text, "#")
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "@") {
			owners = append(owners, word)
		}
	}
	return owners
}

// globs returns what a pattern stands for. Brackets and braces are plain characters in it.
func globs(pattern string, gitlab bool) []string {
	pattern = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(pattern)
	glob := strings.Trim(pattern, "/")
	if anchored := strings.HasPrefix(pattern, "/") || strings.Contains(glob, "/") && !gitlab; !anchored {
		glob = "**/" + glob
	}
	switch {
	case pattern == "/":
		return []string{"**"}
	case strings.HasSuffix(pattern, "/"):
		return []string{glob + "/**/*"}
	case strings.HasSuffix(pattern, "/*"): // only what is directly in the folder
		return []string{glob}
	}
	return []string{glob, glob + "/**"}
}
