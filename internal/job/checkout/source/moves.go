package source

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/move"
	"sickbay/internal/core/outline"
	"sickbay/internal/job/checkout"

	"github.com/BurntSushi/toml"
)

// testFileSpecs are git's pathspecs for the files that may declare tests.
func testFileSpecs() []string {
	specs := []string{"*_test.go", "*go.mod"}
	for _, extension := range slices.Concat(classExtensions, scriptExtensions) {
		specs = append(specs, "*"+extension)
	}
	return specs
}

// testPath matches the path of a file that is worth reading for tests even if it has not moved. Rust has them in any file.
var testPath = lazy.Regexp(`(?i:test|spec|e2e|check)|\.cy\.|\.rs$|IT\.\w+$`)

// CanRead reports whether a commit's files can be read. It fetches the commit, once, if the clone lacks it.
func (t *Tree) CanRead(ctx context.Context, commit string) bool { return t.canRead(ctx, commit) }

// Moves returns the tests that have moved or been renamed between two commits. If the later is "", it is the working tree.
// Where git cannot say, as of a commit that is "" or that the clone lacks, no test is known to have moved.
func (t *Tree) Moves(ctx context.Context, earlier, later string) move.Set {
	if earlier == "" || earlier == later {
		return move.Set{}
	}
	changes, err := t.changedTestFiles(ctx, earlier, later)
	if err != nil {
		return move.Set{}
	}
	return move.Find(changes)
}

func (t *Tree) changedTestFiles(ctx context.Context, earlier, later string) ([]move.FileChange, error) {
	paths, err := t.repo.Changes(ctx, earlier, later, testFileSpecs())
	if err != nil {
		return nil, err
	}
	unchanged, err := t.testFilesOfRenamedModules(ctx, earlier, later, paths)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(p checkout.ChangedPath) bool {
		return p.Before == p.After && !testPath().MatchString(p.Before)
	})
	paths = append(paths, unchanged...)

	var oldNames, presentNames []string
	for _, p := range paths {
		oldNames = append(oldNames, p.Before)
		presentNames = append(presentNames, p.After)
	}
	olds, err := t.sourceFiles(ctx, earlier, oldNames)
	if err != nil || len(olds) == 0 {
		return nil, err
	}
	presents, err := t.sourceFiles(ctx, later, presentNames)
	if err != nil {
		return nil, err
	}

	changes := make([]move.FileChange, len(paths))
	for i, p := range paths {
		changes[i] = move.FileChange{Before: olds[p.Before], After: presents[p.After]}
	}
	return changes, nil
}

// testFilesOfRenamedModules returns the unchanged test files of each Go module whose path some changes alter, as for a new
// major version. That path is in the scope of all their tests.
func (t *Tree) testFilesOfRenamedModules(
	ctx context.Context, earlier, later string, changed []checkout.ChangedPath,
) (unchanged []checkout.ChangedPath, _ error) {
	var modFiles []string
	isListed := map[string]bool{}
	for _, p := range changed {
		isListed[p.Before] = true
		if p.Before == p.After && path.Base(p.Before) == "go.mod" {
			modFiles = append(modFiles, p.Before)
		}
	}
	olds, err := t.textsOf(ctx, earlier, modFiles)
	if err != nil {
		return nil, err
	}
	presents, err := t.textsOf(ctx, later, modFiles)
	if err != nil {
		return nil, err
	}

	for _, modFile := range modFiles {
		if goModuleOf(olds[modFile]) == goModuleOf(presents[modFile]) {
			continue
		}
		listed, err := t.repo.Git(ctx, "--literal-pathspecs", "ls-tree", "-rz", "--name-only", earlier, "--", path.Dir(modFile))
		if err != nil {
			return nil, err
		}
		for file := range strings.SplitSeq(listed, "\x00") {
			if strings.HasSuffix(file, "_test.go") && !isListed[file] {
				isListed[file] = true
				unchanged = append(unchanged, checkout.ChangedPath{Before: file, After: file})
			}
		}
	}
	return unchanged, nil
}

// sourceFiles returns some files as a commit, or the working tree, has them. It leaves out the empty name.
func (t *Tree) sourceFiles(ctx context.Context, commit string, names []string) (map[string]outline.File, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		for _, file := range append(packageFilesAbove(name), name) {
			wanted[file] = true
		}
	}
	delete(wanted, "")
	texts, err := t.textsOf(ctx, commit, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return nil, err
	}

	files := map[string]outline.File{}
	for _, name := range names {
		if name != "" {
			files[name] = outline.File{Name: name, Text: texts[name], Unit: unitOf(name, texts)}
		}
	}
	return files, nil
}

func (t *Tree) textsOf(ctx context.Context, commit string, files []string) (map[string]string, error) {
	if commit != workingTree {
		return t.repo.Blobs(ctx, commit, files)
	}
	texts := map[string]string{}
	for _, file := range files {
		texts[file] = t.text(ctx, workingTree, file)
	}
	return texts, nil
}

// packageFilesAbove returns each path at which a file may name the module or package of a Go or Rust file, nearest first.
func packageFilesAbove(name string) (files []string) {
	base := map[string]string{".go": "go.mod", ".rs": "Cargo.toml"}[path.Ext(name)]
	for dir := name; base != "" && dir != "."; {
		dir = path.Dir(dir)
		files = append(files, path.Join(dir, base))
	}
	return files
}

// unitOf returns the import path of a Go file's package, or the name of a Rust file's package.
func unitOf(name string, texts map[string]string) string {
	for _, file := range packageFilesAbove(name) {
		if texts[file] == "" {
			continue
		}
		if path.Ext(name) == ".rs" {
			var cargo struct{ Package struct{ Name string } }
			_, _ = toml.Decode(texts[file], &cargo) // A faulty file names no package, and then no test is found.
			return cargo.Package.Name
		}
		if module := goModuleOf(texts[file]); module != "" {
			return path.Join(module, path.Dir(strings.TrimPrefix(name, strings.TrimSuffix(file, "go.mod"))))
		}
	}
	return ""
}
