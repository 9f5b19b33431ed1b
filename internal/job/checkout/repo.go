// Package checkout finds the repository that a command runs in, and names files relative to it.
package checkout

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/core/result"
)

// A Repo is a working directory and the root of the repository around it.
// Outside a repository, they are the same.
type Repo struct {
	Dir, Root string // absolute, with links resolved
}

// Find returns the repository around dir.
func Find(dir string) (Repo, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if info, statErr := os.Stat(abs); err != nil || statErr != nil || !info.IsDir() {
		return Repo{}, fmt.Errorf("%s is not a directory that can be read", dir)
	}
	for root := abs; ; root = filepath.Dir(root) {
		if exists(filepath.Join(root, ".git")) { // a file, in a worktree or submodule
			return Repo{Dir: abs, Root: root}, nil
		}
		if root == filepath.Dir(root) {
			return Repo{Dir: abs, Root: abs}, nil
		}
	}
}

// Name returns the repository's name: its origin's, which every clone shares, or else its folder's.
func (r Repo) Name(ctx context.Context) string {
	url, _ := r.Git(ctx, "config", "--get", "remote.origin.url")
	name := strings.TrimSuffix(strings.TrimRight(url, "/\r"), ".git")
	return cmp.Or(name[strings.LastIndexAny(name, `/:\`)+1:], filepath.Base(r.Root))
}

// OwnFolder is sickbay's, at the root: the local history, and parts that are yet to be sent.
const OwnFolder = ".sickbay"

// Own returns the path of that folder.
func (r Repo) Own() string { return filepath.Join(r.Root, OwnFolder) }

// MakeOwn makes that folder, which git then ignores by itself.
func (r Repo) MakeOwn() error {
	ignore := filepath.Join(r.Own(), ".gitignore")
	if exists(ignore) {
		return nil
	}
	return cmp.Or(os.MkdirAll(r.Own(), 0o777), os.WriteFile(ignore, []byte("*\n"), 0o666))
}

// Abs resolves a path that the user gave.
func (r Repo) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.Dir, name)
}

// Locate returns a file that a report names, relative to the root and with
// forward slashes. A report may come from another checkout, so for an absolute
// path it tries each shorter end. A file that it cannot find keeps its name.
func (r Repo) Locate(file string) string {
	file = result.CleanPath(file)
	if !result.IsAbs(file) {
		if rel, ok := r.within(filepath.Join(r.Dir, file)); ok && exists(filepath.Join(r.Dir, file)) {
			return rel
		}
		return file
	}
	if rel, ok := r.within(filepath.FromSlash(file)); ok {
		return rel
	}
	for _, end, ok := strings.Cut(file, "/"); ok; _, end, ok = strings.Cut(end, "/") {
		if exists(filepath.Join(r.Root, end)) {
			return end
		}
	}
	return file
}

func (r Repo) within(abs string) (string, bool) {
	rel, err := filepath.Rel(r.Root, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// Upward returns the working directory and each folder above it, as far as the root.
func (r Repo) Upward() []string {
	dirs := []string{r.Dir}
	for dir := r.Dir; len(dir) > len(r.Root); dirs = append(dirs, dir) {
		dir = filepath.Dir(dir)
	}
	return dirs
}
