// Package source finds tests in the checkout: their files, their owners, and whether they are still there.
package source

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
)

// A Tree is a checkout. It reads only what it is asked about, and that once.
type Tree struct {
	repo checkout.Repo
	// byStem holds the repository's files by their names without an ending, and byDir Go's test files by their folders.
	byStem, byDir map[string][]string
	code          []string
	commits       map[string]bool        // whether each can be read
	modules       map[string]string      // folders by import path
	texts         map[[2]string]string   // by commit and file
	files         map[[2]string][]string // by a result's file and scope
}

// New returns the tree of a repository.
func New(in checkout.Repo) *Tree {
	return &Tree{repo: in, commits: map[string]bool{}, texts: map[[2]string]string{}, files: map[[2]string][]string{}}
}

func (t *Tree) exists(file string) bool {
	info, err := fs.Stat(os.DirFS(t.repo.Root), file)
	return err == nil && !info.IsDir()
}

// text returns a file as it is now or, given a commit, as it was. It is empty if it cannot be had.
func (t *Tree) text(ctx context.Context, commit, file string) string {
	text, known := t.texts[[2]string{commit, file}]
	if known {
		return text
	}
	var data []byte
	if commit == "" {
		data, _ = fs.ReadFile(os.DirFS(t.repo.Root), file)
	} else {
		data, _ = t.repo.Blob(ctx, commit, file)
	}
	text = string(data)
	t.texts[[2]string{commit, file}] = text
	return text
}

// List returns the files that git does not ignore, or outside a repository all but those of dependencies.
func (t *Tree) List(ctx context.Context) (files []string) {
	if listed, err := t.repo.Git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard"); err == nil {
		return strings.Split(listed, "\x00")
	}
	const most = 200_000 // it may be a home folder
	_ = fs.WalkDir(os.DirFS(t.repo.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(files) == most:
			return fs.SkipAll
		case err != nil, entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		}
		files = append(files, name)
		return nil
	})
	return files
}

// Endings of the languages whose reports name a class or a module, and no file.
var classFiles = strings.Fields(".java .kt .scala .groovy .cs .fs .vb .py .rb .php .swift .rs")

func (t *Tree) index(ctx context.Context) {
	if t.byStem != nil {
		return
	}
	t.byStem, t.byDir, t.modules = map[string][]string{}, map[string][]string{}, map[string]string{}
	for _, file := range t.List(ctx) {
		name, ending := path.Base(file), path.Ext(file)
		if slices.Contains(classFiles, ending) || slices.Contains(scriptFiles, ending) {
			t.code = append(t.code, file)
		}
		switch {
		case name == "go.mod":
			for line := range strings.Lines(t.text(ctx, "", file)) {
				if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
					t.modules[strings.Trim(words[1], `"`)] = path.Dir(file)
				}
			}
		case strings.HasSuffix(name, "_test.go"):
			t.byDir[path.Dir(file)] = append(t.byDir[path.Dir(file)], file)
		case slices.Contains(classFiles, ending):
			stem := strings.TrimSuffix(name, ending)
			t.byStem[stem] = append(t.byStem[stem], file)
		}
	}
}

// Files returns those that may declare a test: its own, its Go package's, or its class's.
func (t *Tree) Files(ctx context.Context, r *result.Result) []string {
	files, known := t.files[[2]string{r.File, r.Scope}]
	if !known {
		files = t.find(ctx, r)
		t.files[[2]string{r.File, r.Scope}] = files
	}
	return files
}

func (t *Tree) find(ctx context.Context, r *result.Result) []string {
	for _, file := range []string{r.File, r.Scope} {
		if t.exists(file) {
			return []string{file}
		}
	}
	t.index(ctx)
	files := t.inModule(r.Scope)
	if files == nil && !strings.Contains(r.Scope, "/") {
		files = t.ofClass(r.Scope)
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !t.exists(file) })
}

func (t *Tree) inModule(importPath string) []string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if dir, ok := t.modules[module]; ok {
			return t.byDir[path.Join(dir, strings.TrimPrefix(importPath, module))]
		}
	}
	return nil
}

// ofClass finds "shop.CartTest$Nested" in shop/CartTest.java, and "tests.test_cart.TestBox" in tests/test_cart.py.
func (t *Tree) ofClass(class string) []string {
	segments := strings.FieldsFunc(class, func(c rune) bool { return strings.ContainsRune(`.$+:\`, c) })
	for i, segment := range slices.Backward(segments) {
		files := t.byStem[segment]
		inPlace := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return !strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), "/"+path.Join(segments[:i+1]...))
		})
		if len(inPlace) > 0 {
			return inPlace
		} else if len(files) > 0 {
			return files
		}
	}
	return nil
}
