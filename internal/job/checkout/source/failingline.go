package source

import (
	"context"
	"path"
	"regexp"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// FailingLine returns the first place in a test's own files that its last failure names, or else where the test is
// declared. The file is "" if neither is known.
func (t *Tree) FailingLine(ctx context.Context, r *result.Result) (file string, line int) {
	files := t.Files(ctx, r)
	if failures := r.Failures(); len(failures) > 0 {
		file, line = firstPlaceNamed(failures[len(failures)-1].Text(), files)
		if file != "" {
			return file, line
		}
	}

	for _, candidate := range files {
		if len(files) == 1 || hasWord(t.text(ctx, workingTree, candidate), r.Path[0]) {
			return candidate, int(r.Line)
		}
	}
	return "", 0
}

// firstPlaceNamed returns the file, of some, that a text names first with a line number, and that number.
func firstPlaceNamed(text string, files []string) (file string, line int) {
	earliest := len(text)
	for _, candidate := range files {
		// Most runners write name:12. Python writes name", line 12, and .NET writes name:line 12.
		name := regexp.QuoteMeta(strings.ToValidUTF8(path.Base(candidate), ""))
		place := regexp.MustCompile(`(?:^|[^\w.-])` + name + `(?::|", line |:line )(\d+)`)

		offsets := place.FindStringSubmatchIndex(text)
		if offsets == nil || offsets[0] >= earliest {
			continue
		}
		earliest = offsets[0]
		file = candidate
		line, _ = strconv.Atoi(text[offsets[2]:offsets[3]]) // The first group has only digits.
	}
	return file, line
}
