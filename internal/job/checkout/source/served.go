package source

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
)

var (
	// loadedByRunner matches the files that a runner loads for all the tests of their folder, with no import.
	loadedByRunner = lazy.Regexp(`^(conftest\.py|(spec|rails|test)_helper\.rb|` +
		`(setupTests|(jest|vitest)[.-]setup)\.[cm]?[jt]sx?)$`)
	// runnerSettings matches the files in which a runner is told to load others before the tests of their folder.
	runnerSettings = lazy.Regexp(`^((jest|vitest|vite|playwright)\.config\..+|\.mocharc\..+|package\.json|bunfig\.toml|\.rspec)$`)
	// testFolder matches a path that has a folder of tests, or of what only tests use.
	testFolder = lazy.Regexp(`(?i)(^|/)(tests?|specs?|e2e|testdata|testing|fixtures?|__\w+__|test[-_]?(util|helper|fixture)s?)/`)
	// testSupportName and helperName match the names of files that serve tests: surely, and if they lie beside some.
	testSupportName = lazy.Regexp(`(?i)(^|[-_.])(tests?|testutils?|testhelpers?|fixtures?)[-_.]`)
	helperName      = lazy.Regexp(`(?i)helper|factor(y|ies)|mock|fake|stub`)
	// goDeclaration matches the start of a declaration in Go. Its group is the name, which a group of them lacks.
	goDeclaration = lazy.Regexp(`^(?:func(?: \([^)]*\))?|var|const|type) (\w*)`)
)

// Served returns the tests that rely on a helper, fixture or conftest.py which the working tree changes since a base
// commit, each with one such file. It goes by the files' text, and follows helpers that use other helpers.
// The product's own code serves no test in this sense.
func (t *Tree) Served(ctx context.Context, base string, tests []*result.Result) (map[*result.Result]string, error) {
	changedFiles, err := t.changedFiles(ctx, base)
	if err != nil {
		return nil, err
	}
	web := t.newTestWeb(ctx, tests)

	served := map[*result.Result]string{}
	for _, file := range slices.Sorted(maps.Keys(changedFiles)) {
		if !slices.Contains(web.files, file) {
			continue
		}
		for _, user := range web.usersOfChange(ctx, base, file) {
			for _, declared := range web.declarations[user] {
				served[declared.test] = file
			}
		}
	}
	return served, nil
}

// A testWeb is the files of a suite's tests, and those that serve them.
type testWeb struct {
	*Tree
	files        []string
	settings     []string
	declarations map[string][]declaration
}

func (t *Tree) newTestWeb(ctx context.Context, tests []*result.Result) testWeb {
	everyFile := map[string]bool{}
	for _, file := range t.List(ctx) {
		everyFile[file] = true
	}
	web := testWeb{Tree: t, declarations: t.declarationsIn(ctx, everyFile, tests)}

	hasTests := map[string]bool{}
	for file := range web.declarations {
		hasTests[path.Dir(file)] = true
	}
	for _, file := range slices.Sorted(maps.Keys(everyFile)) {
		name := path.Base(file)
		isSupport := loadedByRunner().MatchString(name) || testFolder().MatchString(file) || testSupportName().MatchString(name)
		isHelperBesideTests := hasTests[path.Dir(file)] && helperName().MatchString(name)
		if web.declarations[file] != nil || isSupport || isHelperBesideTests {
			web.files = append(web.files, file)
		}
		if runnerSettings().MatchString(name) {
			web.settings = append(web.settings, file)
		}
	}
	return web
}

// usersOfChange returns the other files that rely on what has changed in one, directly or through helpers.
func (w testWeb) usersOfChange(ctx context.Context, base, changed string) []string {
	lines := splitLines(w.text(ctx, workingTree, changed))
	sharedLines, _ := lines.sortChanges(w.hunks(ctx, base, changed), w.declarations[changed])
	changedOnlyItsTests := w.declarations[changed] != nil && len(sharedLines) == 0
	if changedOnlyItsTests {
		return nil
	}

	var goNames []string
	if strings.HasSuffix(changed, "_test.go") && len(sharedLines) > 0 {
		var concernAll bool
		goNames, concernAll = lines.goNamesAt(sharedLines)
		if goNames == nil && !concernAll {
			return nil
		}
	}

	reached := []string{changed}
	isReached := map[string]bool{changed: true}
	for i := 0; i < len(reached); i++ {
		helper := reached[i]
		// A file of tests is passed a change, and passes none on.
		if i > 0 && w.declarations[helper] != nil {
			continue
		}

		uses := w.usesOf(ctx, helper, goNames)
		goNames = nil // Any part of a further helper may be the one that relies on the change.
		for _, file := range w.files {
			if !isReached[file] && uses(file) {
				isReached[file] = true
				reached = append(reached, file)
			}
		}
	}
	return reached[1:]
}

// goNamesAt returns the names of the declarations that some lines of a Go file are in.
// It reports instead that they concern all tests if one has no name, or runs without being called.
func (l numberedLines) goNamesAt(numbers []int) (names []string, concernAll bool) {
	for _, number := range numbers {
		for number > 0 && !goDeclaration().MatchString(l[number]) {
			number--
		}
		if number == 0 {
			continue // The package clause of a new file changes nothing for the others.
		}
		name := goDeclaration().FindStringSubmatch(l[number])[1]
		if name == "" || name == "init" || name == "TestMain" {
			return nil, true
		}
		names = append(names, name)
	}
	return names, false
}

// usesOf returns a function that reports whether a file relies on a helper.
// For one of a Go package's test files, it may be given the only names that matter.
func (w testWeb) usesOf(ctx context.Context, helper string, goNames []string) func(file string) bool {
	folder := path.Dir(helper)
	loadedIn := w.foldersThatLoad(ctx, helper)
	isGoTestFile := strings.HasSuffix(helper, "_test.go")
	expression := referenceTo(helper)
	if isGoTestFile {
		expression = `\b(` + strings.Join(goNames, "|") + `)\b` // With no names, it matches any file.
	}
	reference := regexp.MustCompile(expression)

	return func(file string) bool {
		isBelow := func(folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }
		if w.declarations[file] != nil && slices.ContainsFunc(loadedIn, isBelow) {
			return true
		}
		if isGoTestFile {
			return path.Dir(file) == folder && reference.MatchString(w.text(ctx, workingTree, file))
		}
		return isSource(file) && reference.MatchString(w.text(ctx, workingTree, file))
	}
}

// foldersThatLoad returns the folders for all of whose tests a helper is loaded, with no import of theirs.
func (w testWeb) foldersThatLoad(ctx context.Context, helper string) []string {
	var folders []string
	if name := path.Base(helper); loadedByRunner().MatchString(name) || name == "__init__.py" {
		folders = append(folders, path.Dir(helper))
	}
	if !isSource(helper) || w.declarations[helper] != nil {
		return folders
	}

	for _, settings := range w.settings {
		folder := path.Dir(settings)
		relative, isBelow := strings.CutPrefix(helper, folder+"/")
		stem := strings.ToValidUTF8(strings.TrimSuffix(relative, path.Ext(relative)), "")
		named := regexp.MustCompile(`(?m)[\s"'/=]` + regexp.QuoteMeta(stem) + `(\.[cm]?[jt]sx?|\.rb)?(["'\s]|$)`)
		if (isBelow || folder == ".") && named.MatchString(w.text(ctx, workingTree, settings)) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func isSource(file string) bool {
	extension := path.Ext(file)
	return extension == ".go" || slices.Contains(classExtensions, extension) || slices.Contains(scriptExtensions, extension)
}

// referenceTo returns a regular expression for the way in which source code refers to a file.
func referenceTo(file string) string {
	quoted := func(text string) string { return regexp.QuoteMeta(strings.ToValidUTF8(text, "")) }
	extension := path.Ext(file)
	folderName := path.Base(path.Dir(file))
	stem := strings.TrimSuffix(path.Base(file), extension)
	if stem == "index" || stem == "__init__" || stem == "mod" {
		stem = folderName
	}

	switch {
	case !isSource(file):
		return quoted(path.Base(file))
	case extension == ".go":
		return `/` + quoted(folderName) + `"`
	case slices.Contains([]string{".java", ".kt", ".scala", ".groovy"}, extension):
		return `\b` + quoted(stem) + `\b` // A class of the same package needs no import.
	default:
		// The later forms are those of a list of modules over several lines.
		name := quoted(stem)
		return `(?m)\b(import|from|require|require_relative|use|mod|pytest_plugins)\b.*\b` + name + `\b|` +
			`\b(import|pytest_plugins\s*=)\s*[(\[][^)\]]*\b` + name + `\b|` +
			`^\s*["']?([\w.]+\.)?` + name + `["']?,\s*$`
	}
}
