// Package source finds tests in the checkout: their files, their owners, and whether they are still there.
package source

import (
	"context"
	"io/fs"
	"os"
	"strings"

	"sickbay/internal/job/checkout"
)

// A Tree is the files of a checkout. It reads only what it is asked about, and that only once.
type Tree struct {
	repo checkout.Repo
	// index is nil until it is first needed, since making it lists the whole repository.
	index *fileIndex

	// These remember earlier answers.
	readableCommits map[string]bool
	texts           map[fileVersion]string
	filesOfTests    map[testPlace][]string
}

// workingTree stands in the place of a commit, for the files as they are now.
const workingTree = ""

// A fileVersion is a file as a commit, or the working tree, has it.
type fileVersion struct{ commit, file string }

// New returns the tree of a repository.
func New(repo checkout.Repo) *Tree {
	return &Tree{
		repo:            repo,
		readableCommits: map[string]bool{},
		texts:           map[fileVersion]string{},
		filesOfTests:    map[testPlace][]string{},
	}
}

// exists reports whether the working tree has a file, and not a folder, at a path.
func (t *Tree) exists(file string) bool {
	info, err := fs.Stat(os.DirFS(t.repo.Root), file)
	return err == nil && !info.IsDir()
}

// text returns a file's content in a commit or in the working tree. It is empty if the file cannot be had.
func (t *Tree) text(ctx context.Context, commit, file string) string {
	version := fileVersion{commit: commit, file: file}
	if text, known := t.texts[version]; known {
		return text
	}

	var data []byte
	if commit == workingTree {
		data, _ = fs.ReadFile(os.DirFS(t.repo.Root), file)
	} else {
		data, _ = t.repo.Blob(ctx, commit, file)
	}
	t.texts[version] = string(data)
	return t.texts[version]
}

// canRead reports whether a commit's files can be read. It fetches the commit, once, if the clone lacks it.
func (t *Tree) canRead(ctx context.Context, commit string) bool {
	if commit == "" {
		return false
	}
	readable, tried := t.readableCommits[commit]
	if !tried {
		readable = t.repo.Commit(ctx, commit) != "" || t.repo.Fetch(ctx, commit) != ""
		t.readableCommits[commit] = readable
	}
	return readable
}

// List returns the files that git does not ignore. Outside a repository, it returns all but those of dependencies.
func (t *Tree) List(ctx context.Context) []string {
	listed, err := t.repo.Git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return t.walk()
	}
	return strings.Split(listed, "\x00")
}

// mostWalked bounds a walk, since a folder that is no repository may be a whole home folder.
const mostWalked = 200_000

// walk lists the root without git. It leaves out hidden folders, node_modules, and what cannot be read.
func (t *Tree) walk() []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(t.repo.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if len(files) == mostWalked {
			return fs.SkipAll
		}
		if err != nil {
			return fs.SkipDir
		}

		isHidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (isHidden || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		files = append(files, name)
		return nil
	})
	return files
}
