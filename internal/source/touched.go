package source

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/result"
)

// A hunk is the lines of a file that a change put in. One that only took lines out has none, and follows the line from.
type hunk struct {
	from, count int
	// onlyAdds means that it took no line out.
	onlyAdds bool
}

// A declaration is where a test starts. The line is 0 if that is not known.
type declaration struct {
	test *result.Result
	line int
}

// Touched returns those of some tests that the working tree adds or changes since a commit.
func (t *Tree) Touched(ctx context.Context, base string, tests []*result.Result) ([]*result.Result, error) {
	tracked, err := t.repo.Git(ctx, "diff", "--name-only", "-z", "--no-renames", "--end-of-options", base, "--")
	if err != nil {
		return nil, fmt.Errorf("git could not compare the tree with %s: %w", base, err)
	}
	fresh, _ := t.repo.Git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	byFile := map[string][]declaration{}
	for file := range strings.SplitSeq(tracked+"\x00"+fresh, "\x00") {
		byFile[file] = []declaration{}
	}
	for _, r := range tests {
		files := t.Files(ctx, r)
		for _, file := range files {
			if byFile[file] == nil {
				continue
			}
			if line := t.declared(ctx, file, r); line > 0 || len(files) == 1 && r.Style != result.StyleGo {
				byFile[file] = append(byFile[file], declaration{r, line})
			}
		}
	}
	touched := map[*result.Result]bool{}
	for file, declarations := range byFile {
		if len(declarations) > 0 {
			for _, r := range touching(t.hunks(ctx, base, file), declarations) {
				touched[r] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(tests), func(r *result.Result) bool { return !touched[r] }), nil
}

// declared returns the line of a file at which a test starts, or 0.
func (t *Tree) declared(ctx context.Context, file string, r *result.Result) int {
	if r.Line > 0 {
		return int(r.Line)
	}
	title := regexp.QuoteMeta(strings.ToValidUTF8(r.Title(), ""))
	start := regexp.MustCompile(`\b(func|void|def|fun) ` + title + `\(|["'` + "`]" + title + `["'` + "`]")
	if r.Style == result.StyleGo {
		start = regexp.MustCompile(`(?m)^func ` + title + `\(`)
	}
	text := t.text(ctx, "", file)
	if at := start.FindStringIndex(text); at != nil {
		return 1 + strings.Count(text[:at[0]], "\n")
	}
	return 0
}

// hunks returns a file's, or nil if all of it is new.
func (t *Tree) hunks(ctx context.Context, base, file string) (hunks []hunk) {
	diff, _ := t.repo.Git(ctx, "--literal-pathspecs", "diff", "--unified=0", "--inter-hunk-context=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--end-of-options", base, "--", file)
	for _, m := range regexp.MustCompile(`(?m)^@@ -\d+(,\d+)? \+(\d+)(?:,(\d+))? @@`).FindAllStringSubmatch(diff, -1) {
		h := hunk{count: 1, onlyAdds: m[1] == ",0"}
		if h.from, _ = strconv.Atoi(m[2]); m[3] != "" {
			h.count, _ = strconv.Atoi(m[3])
		}
		hunks = append(hunks, h)
	}
	return hunks
}

// touching returns the tests of one file that its hunks fall in. A test is taken to reach to the next one.
// Where they fall in none, they changed what all share. A test whose place is not known may be anywhere.
func touching(hunks []hunk, declarations []declaration) (touched []*result.Result) {
	lines := map[int]bool{}
	for _, h := range hunks {
		above, declares := 0, false
		for _, d := range declarations {
			if d.line <= h.from {
				above = max(above, d.line)
			}
			if h.from <= d.line && d.line < h.from+h.count {
				lines[d.line], declares = true, true
			}
		}
		if above > 0 && (!declares || !h.onlyAdds) { // a new test leaves the one above it alone
			lines[above] = true
		}
	}
	for _, d := range declarations {
		if len(lines) == 0 || d.line == 0 || lines[d.line] {
			touched = append(touched, d.test)
		}
	}
	return touched
}
