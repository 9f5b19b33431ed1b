package source

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
)

// A Presence is what the source says of a test.
type Presence uint8

const (
	// Unknown is for a name that is generated or inherited, or a source that is not here.
	Unknown Presence = iota
	// Present means that the test's title is written in its file.
	Present
	// Gone means that the test was deleted or renamed, or is yet to be written.
	Gone
)

// Holds reports whether the tree has the source of at least one of a run's tests.
// If it has none, it is not their checkout, and says nothing of any other test either.
func (t *Tree) Holds(ctx context.Context, ran []*result.Result) bool {
	return slices.ContainsFunc(ran, func(r *result.Result) bool { return len(t.Files(ctx, r)) > 0 })
}

// Presence looks in the working tree for a test that a run at a commit had. It says Gone only where that is sure.
func (t *Tree) Presence(ctx context.Context, r *result.Result, commit string) Presence {
	files := t.Files(ctx, r)
	if len(files) == 0 {
		return t.presenceWithoutFile(ctx, r)
	}
	isGo := r.Style == result.StyleGo
	canCompare := t.canRead(ctx, commit)

	// A Go test function must be declared in its package.
	if isGo && !t.mentions(ctx, workingTree, files, r.Path[0]) {
		return Gone
	}
	if canCompare && t.lostTitleSince(ctx, commit, files, r.Path) {
		return Gone
	}
	if t.mentions(ctx, workingTree, files, r.Title()) {
		return Present
	}

	// The title is not written here now. It is made up at run time if it was not written here when the test ran either,
	// and a Go subtest's may always be.
	if isGo || canCompare {
		return Unknown
	}
	if t.cannotProduce(ctx, files, r.Title()) {
		return Gone
	}
	return Unknown
}

// presenceWithoutFile judges a test whose file is not found.
// That says something only if the test's report is of a kind that leads to a file, or no code at all has its name.
func (t *Tree) presenceWithoutFile(ctx context.Context, r *result.Result) Presence {
	namesFileInRepository := r.File != "" && !path.IsAbs(r.File)
	if namesFileInRepository || r.Style == result.StyleGo {
		return Gone
	}

	const anyExtension = ""
	if isMethodName(r.Title()) && !t.anyCodeHas(ctx, anyExtension, r.Title()) {
		return Gone
	}
	return Unknown
}

// lostTitleSince reports whether some files had one of a test's titles at a commit, and no longer have it.
func (t *Tree) lostTitleSince(ctx context.Context, commit string, files, titles []string) bool {
	for _, title := range titles {
		if !t.mentions(ctx, workingTree, files, title) && t.mentions(ctx, commit, files, title) {
			return true
		}
	}
	return false
}

// cannotProduce reports whether it is sure that some files, which do not have a title written in them,
// neither make it up at run time nor get it from a base class or a shared helper.
func (t *Tree) cannotProduce(ctx context.Context, files []string, title string) bool {
	extension := path.Ext(files[0])

	var mayMakeItUp bool
	switch {
	case slices.Contains(scriptExtensions, extension):
		mayMakeItUp = slices.ContainsFunc(files, func(file string) bool {
			return scriptMayMakeUp(t.text(ctx, workingTree, file), title)
		})
	case slices.Contains(classExtensions, extension):
		// Python can add methods to a class with setattr.
		mayMakeItUp = !isMethodName(title) || t.mentions(ctx, workingTree, files, "setattr")
	default:
		return false
	}
	return !mayMakeItUp && !t.anyCodeHas(ctx, extension, title)
}

// generatedTitles matches code that may make titles up.
var generatedTitles = lazy.Regexp(strings.Join([]string{
	// A table of cases
	`\.(each|for)\b`,
	// A title that is a variable, a template or a sum of strings
	`\b(it|test|describe|context|specify)(\.\w+)*[( ]\s*(\w|` + "`[^`]*\\$\\{" + `|"[^"]*(#\{|"\s*\+)|'[^']*'\s*\+)`,
	// RSpec's examples with no title, and its shared examples
	`\b(it|specify|its\(.*\)) (\{|do\b)|it_behaves_like|include_examples`,
	// Cucumber's scenario outlines
	`Outline:`,
}, "|"))

// scriptMayMakeUp reports whether a script could give a test a title that is not written in it.
// Some reports join a title to those of its groups, so a string that is only the end of the title counts too.
func scriptMayMakeUp(script, title string) bool {
	for i := range len(title) {
		if title[i] == ' ' && hasQuoted(script, title[i+1:]) {
			return true
		}
	}
	return generatedTitles().MatchString(script)
}

// hasQuoted reports whether a script has a string with exactly some content, in any kind of quotes.
func hasQuoted(script, content string) bool {
	for _, quote := range []string{`'`, `"`, "`"} {
		if strings.Contains(script, quote+content+quote) {
			return true
		}
	}
	return false
}

// mentions reports whether a title is written in one of some files, in a commit or in the working tree.
func (t *Tree) mentions(ctx context.Context, commit string, files []string, title string) bool {
	// A string may escape its quotes, so backslashes are ignored.
	title = strings.ReplaceAll(title, `\`, "")
	for _, file := range files {
		text := strings.ReplaceAll(t.text(ctx, commit, file), `\`, "")
		if hasWord(text, title) {
			return true
		}

		// Go reports the spaces in a subtest's title as underscores.
		if strings.HasSuffix(file, ".go") && hasWord(text, strings.ReplaceAll(title, "_", " ")) {
			return true
		}
	}
	return false
}

// anyCodeHas reports whether any file of code with an extension has a title, as a base class or a shared helper would.
func (t *Tree) anyCodeHas(ctx context.Context, extension, title string) bool {
	for _, file := range t.indexed(ctx).code {
		if strings.HasSuffix(file, extension) && hasWord(t.text(ctx, workingTree, file), title) {
			return true
		}
	}
	return false
}

// methodName matches an identifier in which each word starts with a letter.
var methodName = lazy.Regexp(`^_*\pL[\pL\d]*(_+\pL[\pL\d]*)*_*$`)

// isMethodName reports whether a title is a name that the source must declare.
// Libraries number the names that they make up, as in "test_add_0_eur", so such a title is not one.
func isMethodName(title string) bool {
	return methodName().MatchString(title)
}

// hasWord reports whether a text has a title, other than as part of a longer word. Any text has the empty title.
func hasWord(text, title string) bool {
	if title == "" {
		return true
	}
	isBoundary := func(i int) bool { return i < 0 || i >= len(text) || !isWordCharacter(rune(text[i])) }

	from := 0
	for {
		distance := strings.Index(text[from:], title)
		if distance < 0 {
			return false
		}
		start := from + distance
		if isBoundary(start-1) && isBoundary(start+len(title)) {
			return true
		}
		from = start + 1
	}
}

func isWordCharacter(c rune) bool {
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
}
