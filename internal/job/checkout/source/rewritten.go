package source

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
)

var (
	// stringOrComment matches whichever starts first, so that neither is looked for within the other.
	stringOrComment = lazy.Regexp(`(?s)""".*?"""|'''.*?'''|"(\\.|[^"\n])*"|'(\\.|[^'\n])*'|` + "`[^`]*`" +
		`|/\*.*?\*/|(#|//)[^\n]*`)

	// These match a test up to where its body starts.
	pythonHeading = lazy.Regexp(`(?s)^.*?\bdef .*?\)\s*(->[^:]*)?:`)
	otherHeading  = lazy.Regexp(`(?s)^.*?(=>\s*\{|\)[\w\s,.]*\{|\bdo\b( \|[^|]*\|)?|\bdef \w+)`)

	// idleStatement matches a statement that cannot fail. Its strings have been taken out.
	idleStatement = lazy.Regexp(`^(pass|\.\.\.|end|[\s)}]*|(assert|assertTrue|self\.assertTrue|assert\.ok)[ (]([Tt]rue|1)\)?|` +
		`expect\(true\)\.(toBe\(true\)|toBeTruthy\(\)|to (be|eq)[ (]true\)?)|(t\.(Parallel|Log)|print|console\.log)\(\))[\s)}]*$`)

	// testDeclaration matches the start of a test in any language, with its title.
	testDeclaration = lazy.Regexp(`\b(def test\w*|func (\([^)]*\) )?Test\w*|(void|fun|fn) \w+)|` +
		"\\b(it|test|specify|scenario)[ (]+(\"[^\"\n]*\"|'[^'\n]*'|`[^`\n]*`)")
)

// HasEmptied reports whether a test has a body in which nothing can fail, and had another at a commit, which may be "".
// It goes by the test's text, and so sees only the plain cases.
func (t *Tree) HasEmptied(ctx context.Context, test *result.Result, commit string) bool {
	for _, file := range t.Files(ctx, test) {
		lines := splitLines(t.text(ctx, workingTree, file))
		declared := t.lineOfDeclaration(ctx, file, test)
		if declared <= 0 || declared >= len(lines) {
			continue
		}
		first, last := lines.extentOfTest(declared)
		text := strings.TrimSpace(strings.Join(lines[first:last+1], "\n"))

		// A test may always have left its work to its fixtures.
		wasTheSame := commit != "" && strings.Contains(t.text(ctx, commit, file), text)
		return checksNothing(file, text) && !wasTheSame
	}
	return false
}

// checksNothing reports whether the text of a test ends, or returns, before any statement that can fail.
func checksNothing(file, test string) bool {
	code := stringOrComment().ReplaceAllString(test, "")
	heading := otherHeading()
	if strings.HasSuffix(file, ".py") {
		heading = pythonHeading()
	}
	start := heading.FindString(code)
	if start == "" {
		return false
	}

	for _, statement := range strings.FieldsFunc(code[len(start):], func(r rune) bool { return r == '\n' || r == ';' }) {
		statement = strings.TrimSpace(statement)
		if statement == "return" {
			return true
		}
		if !idleStatement().MatchString(statement) {
			return false
		}
	}
	return true
}

// Declares reports whether one of a test's files still declares it.
func (t *Tree) Declares(ctx context.Context, test *result.Result) bool {
	unplaced := &result.Result{Test: test.Test}
	return slices.ContainsFunc(t.Files(ctx, test), func(file string) bool { return t.lineOfDeclaration(ctx, file, unplaced) > 0 })
}

// MayHaveRenamed reports whether a test's files had a test at a commit that they no longer have, which may be the same one.
func (t *Tree) MayHaveRenamed(ctx context.Context, test *result.Result, commit string) bool {
	for _, file := range t.Files(ctx, test) {
		present := testDeclaration().FindAllString(t.text(ctx, workingTree, file), -1)
		former := testDeclaration().FindAllString(t.text(ctx, commit, file), -1)
		if slices.ContainsFunc(former, func(declared string) bool { return !slices.Contains(present, declared) }) {
			return true
		}
	}
	return false
}
