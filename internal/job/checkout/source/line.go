package source

import (
	"context"
	"path"
	"regexp"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// FailingLine returns the first place in a test's own files that its last failure names, or else where the test is.
func (t *Tree) FailingLine(ctx context.Context, r *result.Result) (file string, line int) {
	files, first, text := t.Files(ctx, r), -1, ""
	if failures := r.Failures(); len(failures) > 0 {
		text = failures[len(failures)-1].Text()
	}
	for _, candidate := range files {
		// As most runners write it, and as Python and .NET do.
		place := regexp.MustCompile(`(?:^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(candidate), "")) + `(?::|", line |:line )(\d+)`)
		if m := place.FindStringSubmatchIndex(text); m != nil && (first < 0 || m[0] < first) {
			first, file = m[0], candidate
			line, _ = strconv.Atoi(text[m[2]:m[3]])
		}
	}
	for i := 0; file == "" && i < len(files); i++ {
		if len(files) == 1 || hasWord(t.text(ctx, "", files[i]), r.Path[0]) {
			file, line = files[i], int(r.Line)
		}
	}
	return file, line
}
