package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
)

var (
	// pipelineFile matches the path of a file that sets CI up.
	pipelineFile = lazy.Regexp(`^(\.github/workflows/|\.gitlab-ci\.yml$|\.buildkite/|\.circleci/|` +
		`Jenkinsfile$|azure-pipelines\.yml$)`)
	// testMarker matches what marks a file's name as that of a test, and the extension if the marker comes just before it.
	testMarker = lazy.Regexp(`^test_|(?:[._](?:test|spec)|Tests?|IT)(?P<extension>\.\w+)$`)
	// placeInTrace matches a file and a line number in a failure's text. Its group is the file.
	placeInTrace = lazy.Regexp(`([\w./@-]+\.\w+)(?::|", line )\d+`)
)

// Pipelines returns the files that set the repository's CI up.
func (t *Tree) Pipelines(ctx context.Context) []string {
	var files []string
	for _, file := range t.List(ctx) {
		if pipelineFile().MatchString(file) {
			files = append(files, file)
		}
	}
	return files
}

// Product returns the code that a failure of a test most likely lies in. That is the first file that the failure's text
// names and that holds no tests, or else the file that the test's own file is named after.
func (t *Tree) Product(ctx context.Context, r *result.Result, failure string) []string {
	byName := t.productFilesByName(ctx, r)

	for _, place := range placeInTrace().FindAllStringSubmatch(failure, -1) {
		named := place[1]
		if files := filesMeantBy(named, byName[path.Base(named)]); len(files) == 1 {
			return files
		}
	}

	// The file cart_test.go is named after cart.go. Of several files with that name, one in the same folder wins.
	testFile, _ := t.FailingLine(ctx, r)
	namesakes := byName[testMarker().ReplaceAllString(path.Base(testFile), "${extension}")]
	for _, file := range namesakes {
		if path.Dir(file) == path.Dir(testFile) {
			return []string{file}
		}
	}
	return namesakes
}

// productFilesByName returns the repository's files by their base names,
// without those that are named as tests and without a test's own files.
func (t *Tree) productFilesByName(ctx context.Context, r *result.Result) map[string][]string {
	testFiles := t.Files(ctx, r)

	byName := map[string][]string{}
	for _, file := range t.List(ctx) {
		name := path.Base(file)
		holdsTests := testMarker().MatchString(name) || slices.Contains(testFiles, file)
		if !holdsTests {
			byName[name] = append(byName[name], file)
		}
	}
	return byName
}

// filesMeantBy returns those of some files, all with one base name, that a path in a stack trace may mean.
// A bare name may mean any of them. A longer path may be from another checkout, so it need only end in the file's path.
func filesMeantBy(named string, files []string) []string {
	if !strings.Contains(named, "/") {
		return files
	}

	var meant []string
	for _, file := range files {
		if endsWithPath(named, file) {
			meant = append(meant, file)
		}
	}
	return meant
}
