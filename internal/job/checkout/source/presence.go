package source

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sickbay/internal/core/result"
)

// A Presence is what the source says of a test.
type Presence uint8

const (
	// Unknown is for a name that is generated or inherited, or a source that is not here.
	Unknown Presence = iota
	// Present means that its title is written in its file.
	Present
	// Gone means that it was deleted or renamed, or is yet to be written.
	Gone
)

// Holds reports whether the tree has the source of some of a run's tests. If not, it says nothing of any other.
func (t *Tree) Holds(ctx context.Context, ran []*result.Result) bool {
	return slices.ContainsFunc(ran, func(r *result.Result) bool { return len(t.Files(ctx, r)) > 0 })
}

// A Drift is how a test's files compare with those of a commit.
type Drift uint8

// Incomparable is for files or a commit that cannot be had.
const (
	Incomparable Drift = iota
	Same
	Changed
)

// Compare compares a test's files with those of a commit, which it fetches if a shallow clone lacks it.
func (t *Tree) Compare(ctx context.Context, r *result.Result, commit string) Drift {
	files := t.Files(ctx, r)
	switch {
	case len(files) == 0 || !t.reads(ctx, commit):
		return Incomparable
	case slices.ContainsFunc(files, func(file string) bool { return t.differs(ctx, commit, file) }):
		return Changed
	}
	return Same
}

func (t *Tree) reads(ctx context.Context, commit string) bool {
	if _, tried := t.commits[commit]; !tried && commit != "" {
		t.commits[commit] = t.repo.Commit(ctx, commit) != "" || t.repo.Fetch(ctx, commit) != ""
	}
	return t.commits[commit]
}

func (t *Tree) differs(ctx context.Context, commit, file string) bool {
	return strings.ReplaceAll(t.text(ctx, commit, file), "\r", "") != strings.ReplaceAll(t.text(ctx, "", file), "\r", "")
}

// scriptFiles are the endings of the languages in which titles are strings.
var scriptFiles = strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts .rb .feature")

// generates matches such code that may make titles up: a table of cases, or a template or sum of strings.
var generates = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.(each|for)\b|\b(it|test|describe|context|specify)(\.\w+)*[( ]\s*(\w|` + "`[^`]*\\$\\{" + `|"[^"]*(#\{|"\s*\+)|'[^']*'\s*\+)|\b(it|specify|its\(.*\)) (\{|do\b)|it_behaves_like|include_examples|Outline:`)
})

// Presence looks for a test that a run at a commit had. Only what is sure is Gone.
func (t *Tree) Presence(ctx context.Context, r *result.Result, commit string) Presence {
	files := t.Files(ctx, r)
	if len(files) == 0 {
		return t.fileless(ctx, r)
	}
	now := func(title string) bool { return t.mention(ctx, "", files, title) }
	canCompare := t.Compare(ctx, r, commit) != Incomparable
	before := func(title string) bool { return canCompare && t.mention(ctx, commit, files, title) }
	switch title := r.Title(); {
	case r.Style == result.StyleGo && !now(r.Path[0]): // which must be declared in its package
		return Gone
	case slices.ContainsFunc(r.Path, func(title string) bool { return !now(title) && before(title) }):
		return Gone
	case now(title):
		return Present
	case r.Style == result.StyleGo, canCompare: // its title was never written here
	case slices.Contains(scriptFiles, path.Ext(files[0])):
		if t.spellsAll(ctx, files, title) && !t.anywhere(ctx, path.Ext(files[0]), title) {
			return Gone
		}
	case slices.Contains(classFiles, path.Ext(files[0])) && isMethod(title) && !now("setattr") && !t.anywhere(ctx, path.Ext(files[0]), title):
		return Gone
	}
	return Unknown
}

// fileless judges a test whose file is not found. That says something only if its scope is the kind that names one.
func (t *Tree) fileless(ctx context.Context, r *result.Result) Presence {
	if isFile := r.File != "" && !path.IsAbs(r.File); isFile || r.Style == result.StyleGo || isMethod(r.Title()) && !t.anywhere(ctx, "", r.Title()) {
		return Gone
	}
	return Unknown
}

// spellsAll reports whether a title that some files lack cannot come from them. Some reports join
// a title to its groups', so that is so only if no string in them is the end of it either.
func (t *Tree) spellsAll(ctx context.Context, files []string, title string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		text := t.text(ctx, "", file)
		for _, end, more := strings.Cut(title, " "); more; _, end, more = strings.Cut(end, " ") {
			if slices.ContainsFunc([]string{`'`, `"`, "`"}, func(quote string) bool { return strings.Contains(text, quote+end+quote) }) {
				return true
			}
		}
		return generates().MatchString(text)
	})
}

func (t *Tree) mention(ctx context.Context, commit string, files []string, title string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		// Go writes a subtest's spaces as underscores, and a string may escape its quotes.
		text := strings.ReplaceAll(t.text(ctx, commit, file), `\`, "")
		title := strings.ReplaceAll(title, `\`, "")
		return hasWord(text, title) || strings.HasSuffix(file, ".go") && hasWord(text, strings.ReplaceAll(title, "_", " "))
	})
}

// anywhere reports whether any file with an ending has a title, as that of a base class or a shared helper would.
func (t *Tree) anywhere(ctx context.Context, ending, word string) bool {
	t.index(ctx)
	return slices.ContainsFunc(t.code, func(file string) bool { return strings.HasSuffix(file, ending) && hasWord(t.text(ctx, "", file), word) })
}

func inWord(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// isMethod reports whether a title is a name that the source must declare. Libraries number those that they make up, as in "test_add_0_eur".
func isMethod(title string) bool { return method().MatchString(title) }

var method = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^_*\pL[\pL\d]*(_+\pL[\pL\d]*)*_*$`) })

// hasWord reports whether text has a title that is not only part of a longer word.
func hasWord(text, title string) bool {
	for from := 0; title != ""; {
		i := strings.Index(text[from:], title)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(title)
		if (start == 0 || !inWord(rune(text[start-1]))) && (end == len(text) || !inWord(rune(text[end]))) {
			return true
		}
		from = start + 1
	}
	return true
}
