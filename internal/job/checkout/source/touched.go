package source

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// A hunk is the lines of a file that a change put in. One that only took lines out has none, and follows the line from.
type hunk struct{ from, count int }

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
			for _, r := range touching(t.text(ctx, "", file), t.hunks(ctx, base, file), declarations) {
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
	for _, m := range regexp.MustCompile(`(?m)^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@`).FindAllStringSubmatch(diff, -1) {
		h := hunk{count: 1}
		if h.from, _ = strconv.Atoi(m[1]); m[2] != "" {
			h.count, _ = strconv.Atoi(m[2])
		}
		hunks = append(hunks, h)
	}
	return hunks
}

// touching returns the tests of one file that its hunks fall in. Code that is in none is what all
// share, and so is any change that picks none. A test whose place is not known may be anywhere.
func touching(text string, hunks []hunk, declarations []declaration) (touched []*result.Result) {
	lines := strings.Split("\n"+text, "\n") // so that the first is at 1
	changed := map[int]bool{}
	for _, h := range hunks {
		if h.count == 0 { // what is gone belonged to the line before it, or the one after
			h.count = 2
		}
		for n := h.from; n < min(h.from+h.count, len(lines)); n++ {
			changed[n] = strings.TrimSpace(lines[n]) != ""
		}
	}
	picked, inTest := map[int]bool{}, map[int]bool{}
	for _, d := range declarations {
		if 0 < d.line && d.line < len(lines) {
			first, last := extent(lines, d.line)
			for n := first; n <= last; n++ {
				if inTest[n] = true; changed[n] {
					picked[d.line] = true
				}
			}
		}
	}
	// Comments, imports and closing brackets come with most new tests, and seldom change the others.
	idle := regexp.MustCompile(`^\s*(//|#|/?\*|(import|from|require|require_relative)\b|([\w.]+ )?"[\w./-]+"\s*$|([)\]};]+|end)\s*$)`)
	all := len(picked) == 0
	for n, hasText := range changed {
		all = all || hasText && !inTest[n] && !idle.MatchString(lines[n])
	}
	for _, d := range declarations {
		if all || d.line == 0 || picked[d.line] {
			touched = append(touched, d.test)
		}
	}
	return touched
}

// extent returns the lines of the test that is declared at one, with its decorators, as their indentation shows.
func extent(lines []string, at int) (first, last int) {
	split := func(n int) (indent int, code string) {
		code = strings.TrimLeft(lines[n], " \t")
		return len(lines[n]) - len(code), strings.TrimSpace(code)
	}
	isDecorator := func(n int) bool { _, code := split(n); return strings.HasPrefix(code, "@") }
	for first = at; isDecorator(first - 1); {
		first--
	}
	own, _ := split(at)
	inHead := isDecorator(at)
	for last = at; last+1 < len(lines); last++ {
		switch indent, code := split(last + 1); {
		case code == "", indent > own, indent == own && (code == "end" || strings.ContainsAny(code[:1], ")]{}")):
		case indent == own && inHead:
			inHead = isDecorator(last + 1)
		default:
			return first, last
		}
	}
	return first, last
}
