package source

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// Pipelines returns the files that set the repository's CI up.
func (t *Tree) Pipelines(ctx context.Context) (files []string) {
	isPipeline := regexp.MustCompile(`^(\.github/workflows/|\.gitlab-ci\.yml$|\.buildkite/|\.circleci/|Jenkinsfile$|azure-pipelines\.yml$)`)
	for _, file := range t.List(ctx) {
		if isPipeline.MatchString(file) {
			files = append(files, file)
		}
	}
	return files
}

// Product returns the code that a failure of a test most likely lies in: the first file that its
// text names and that holds no tests, or else the file that the test's own is named after.
func (t *Tree) Product(ctx context.Context, r *result.Result, failure string) []string {
	testMark := regexp.MustCompile(`^test_|([._](test|spec)|Tests?|IT)(\.\w+)$`)
	byName := map[string][]string{}
	for _, file := range t.List(ctx) {
		if name := path.Base(file); !testMark.MatchString(name) && !slices.Contains(t.Files(ctx, r), file) {
			byName[name] = append(byName[name], file)
		}
	}
	for _, m := range regexp.MustCompile(`([\w./@-]+\.\w+)(?::|", line )\d+`).FindAllStringSubmatch(failure, -1) {
		named := func(file string) bool { return !strings.Contains(m[1], "/") || strings.HasSuffix("/"+m[1], "/"+file) }
		if files := slices.DeleteFunc(slices.Clone(byName[path.Base(m[1])]), func(file string) bool { return !named(file) }); len(files) == 1 {
			return files
		}
	}
	own, _ := t.FailingLine(ctx, r)
	files := byName[testMark.ReplaceAllString(path.Base(own), "$3")]
	if i := slices.IndexFunc(files, func(file string) bool { return path.Dir(file) == path.Dir(own) }); i >= 0 {
		return files[i : i+1]
	}
	return files
}
