package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

var (
	// classExtensions are those of the languages whose reports name a class or a module, and no file.
	classExtensions = strings.Fields(".java .kt .scala .groovy .cs .fs .vb .py .rb .php .swift .rs")
	// scriptExtensions are those of the languages in which the titles of tests are strings.
	scriptExtensions = strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts .rb .feature")
)

// A testPlace is what a report says of where a test is.
type testPlace struct{ file, scope string }

// Files returns the files that may declare a test: its own file, its Go package's test files, or its class's files.
func (t *Tree) Files(ctx context.Context, r *result.Result) []string {
	place := testPlace{file: r.File, scope: r.Scope}
	files, known := t.filesOfTests[place]
	if !known {
		files = t.findFiles(ctx, place)
		t.filesOfTests[place] = files
	}
	return files
}

func (t *Tree) findFiles(ctx context.Context, place testPlace) []string {
	for _, file := range []string{place.file, place.scope} {
		if t.exists(file) {
			return []string{file}
		}
	}

	index := t.indexed(ctx)
	files := index.ofGoPackage(place.scope)
	mayBeClass := !strings.Contains(place.scope, "/")
	if files == nil && mayBeClass {
		files = index.ofClass(place.scope)
	}

	// Git still lists a file that was deleted from the working tree.
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !t.exists(file) })
}

// A fileIndex finds a repository's files from the names that reports give.
type fileIndex struct {
	// code holds all files in the languages of classExtensions and scriptExtensions.
	code []string
	// classesByStem holds the files in the languages of classExtensions, by their names without the extension.
	classesByStem map[string][]string
	// goTestsByDir holds Go's test files by their folders.
	goTestsByDir map[string][]string
	// goModuleDirs holds the folder of each Go module, by its import path.
	goModuleDirs map[string]string
}

// indexed returns the index of the tree's files, which it makes on first use.
func (t *Tree) indexed(ctx context.Context) *fileIndex {
	if t.index != nil {
		return t.index
	}

	t.index = &fileIndex{
		classesByStem: map[string][]string{},
		goTestsByDir:  map[string][]string{},
		goModuleDirs:  map[string]string{},
	}
	for _, file := range t.List(ctx) {
		if path.Base(file) == "go.mod" {
			t.index.addGoModule(path.Dir(file), t.text(ctx, workingTree, file))
		} else {
			t.index.add(file)
		}
	}
	return t.index
}

// addGoModule adds the module that the text of a folder's go.mod declares.
func (x *fileIndex) addGoModule(dir, goMod string) {
	if module := goModuleOf(goMod); module != "" {
		x.goModuleDirs[module] = dir
	}
}

// goModuleOf returns the import path that the text of a go.mod declares, or "".
func goModuleOf(goMod string) string {
	for line := range strings.Lines(goMod) {
		words := strings.Fields(line)
		if len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}

func (x *fileIndex) add(file string) {
	extension := path.Ext(file)
	switch {
	case strings.HasSuffix(file, "_test.go"):
		dir := path.Dir(file)
		x.goTestsByDir[dir] = append(x.goTestsByDir[dir], file)
	case slices.Contains(classExtensions, extension):
		stem := strings.TrimSuffix(path.Base(file), extension)
		x.classesByStem[stem] = append(x.classesByStem[stem], file)
		x.code = append(x.code, file)
	case slices.Contains(scriptExtensions, extension):
		x.code = append(x.code, file)
	}
}

// ofGoPackage returns the test files of a Go package, in the innermost module that its import path lies in.
func (x *fileIndex) ofGoPackage(importPath string) []string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if dir, found := x.goModuleDirs[module]; found {
			return x.goTestsByDir[path.Join(dir, strings.TrimPrefix(importPath, module))]
		}
	}
	return nil
}

// ofClass finds "shop.CartTest$Nested" in shop/CartTest.java, and "tests.test_cart.TestBox" in tests/test_cart.py.
// It goes by the last segment of the name that some file is named after.
// Of several such files, it prefers those whose folders match the segments before.
func (x *fileIndex) ofClass(class string) []string {
	segments := strings.FieldsFunc(class, func(c rune) bool { return strings.ContainsRune(`.$+:\`, c) })
	for i, segment := range slices.Backward(segments) {
		files := x.classesByStem[segment]
		if len(files) == 0 {
			continue
		}

		var inMatchingFolders []string
		expected := path.Join(segments[:i+1]...)
		for _, file := range files {
			if endsWithPath(strings.TrimSuffix(file, path.Ext(file)), expected) {
				inMatchingFolders = append(inMatchingFolders, file)
			}
		}
		if len(inMatchingFolders) > 0 {
			return inMatchingFolders
		}
		return files
	}
	return nil
}

// endsWithPath reports whether the last segments of a path are those of another.
func endsWithPath(whole, end string) bool {
	return strings.HasSuffix("/"+whole, "/"+end)
}
