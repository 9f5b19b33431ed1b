package source

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
)

// Touched returns those of some tests that the working tree adds or changes since a base commit.
func (t *Tree) Touched(ctx context.Context, base string, tests []*result.Result) ([]*result.Result, error) {
	changedFiles, err := t.changedFiles(ctx, base)
	if err != nil {
		return nil, err
	}

	isTouched := map[*result.Result]bool{}
	for file, declarations := range t.declarationsIn(ctx, changedFiles, tests) {
		for _, test := range testsTouchedBy(t.hunks(ctx, base, file), t.text(ctx, workingTree, file), declarations) {
			isTouched[test] = true
		}
	}

	var touched []*result.Result
	for _, test := range tests {
		if isTouched[test] {
			touched = append(touched, test)
		}
	}
	return touched, nil
}

// changedFiles returns the set of files that differ from a base commit, or that git does not track yet.
func (t *Tree) changedFiles(ctx context.Context, base string) (map[string]bool, error) {
	tracked, err := t.repo.Git(ctx, "diff", "--name-only", "-z", "--no-renames", "--end-of-options", base, "--")
	if err != nil {
		return nil, fmt.Errorf("git could not compare the tree with %s: %w", base, err)
	}
	untracked, _ := t.repo.Git(ctx, "ls-files", "-z", "--others", "--exclude-standard")

	changed := map[string]bool{}
	for file := range strings.SplitSeq(tracked+"\x00"+untracked, "\x00") {
		changed[file] = true
	}
	return changed, nil
}

// A declaration is where a test starts in its file.
type declaration struct {
	test *result.Result
	// line counts from 1. It is 0 if the test's place in the file is not known.
	line int
}

// declarationsIn returns, for each of a set of files, those of some tests that the file declares.
func (t *Tree) declarationsIn(ctx context.Context, wanted map[string]bool, tests []*result.Result) map[string][]declaration {
	byFile := map[string][]declaration{}
	for _, test := range tests {
		files := t.Files(ctx, test)
		// A test whose declaration is not found is still taken to be in its file, if it can be in only one.
		// That is not so for Go, where every test function is found by its name.
		mustBeInFile := len(files) == 1 && test.Style != result.StyleGo

		for _, file := range files {
			if !wanted[file] {
				continue
			}
			line := t.lineOfDeclaration(ctx, file, test)
			if line > 0 || mustBeInFile {
				byFile[file] = append(byFile[file], declaration{test: test, line: line})
			}
		}
	}
	return byFile
}

// lineOfDeclaration returns the line of a file at which a test starts, or 0 if it is not found.
func (t *Tree) lineOfDeclaration(ctx context.Context, file string, test *result.Result) int {
	if test.Line > 0 {
		return int(test.Line)
	}

	// A test is declared as a function or a method, or by its title in quotes.
	const quote = "[\"'`]"
	title := regexp.QuoteMeta(strings.ToValidUTF8(result.SourceTitle(test.Title()), ""))
	expression := `\b(func|void|def|fun) ` + title + `\(|` + quote + title + quote
	if test.Style == result.StyleGo {
		expression = `(?m)^func ` + title + `\(`
	}

	text := t.text(ctx, workingTree, file)
	offsets := regexp.MustCompile(expression).FindStringIndex(text)
	if offsets == nil {
		return 0
	}
	return 1 + strings.Count(text[:offsets[0]], "\n")
}

// hunkHeader matches the start of a hunk in a diff. Its groups are the hunk's first line in the new file,
// and its number of lines there, which git leaves out if it is 1.
var hunkHeader = lazy.Regexp(`(?m)^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@`)

// hunks returns the changes to a file since a base commit. It returns none for a file that git does not track.
func (t *Tree) hunks(ctx context.Context, base, file string) []hunk {
	// The options undo whatever the user's settings would do to the diff.
	diff, _ := t.repo.Git(ctx, "--literal-pathspecs", "diff", "--unified=0", "--inter-hunk-context=0", "--text",
		"--no-color", "--no-ext-diff", "--no-textconv", "--end-of-options", base, "--", file)

	var hunks []hunk
	for _, header := range hunkHeader().FindAllStringSubmatch(diff, -1) {
		changed := hunk{count: 1}
		changed.from, _ = strconv.Atoi(header[1]) // The groups have only digits.
		if header[2] != "" {
			changed.count, _ = strconv.Atoi(header[2])
		}
		hunks = append(hunks, changed)
	}
	return hunks
}
