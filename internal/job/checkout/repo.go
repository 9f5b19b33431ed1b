// Package checkout finds the repository that a command runs in, names files relative to it, and asks git about it.
package checkout

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/core/result"
)

// A Repo is a working directory and the root of the repository around it. Both paths are absolute,
// with links resolved. Outside a repository, they are the same.
type Repo struct {
	Dir, Root string
}

// Find returns the repository around a directory.
func Find(dir string) (Repo, error) {
	resolved, ok := resolveDirectory(dir)
	if !ok {
		return Repo{}, fmt.Errorf("%s is not a directory that can be read", dir)
	}

	root := resolved
	for !isRepositoryRoot(root) {
		parent := filepath.Dir(root)
		if parent == root {
			return Repo{Dir: resolved, Root: resolved}, nil
		}
		root = parent
	}
	return Repo{Dir: resolved, Root: root}, nil
}

// resolveDirectory returns a directory's absolute path with links resolved, and whether there is such a directory.
func resolveDirectory(dir string) (resolved string, ok bool) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	resolved, err = filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", false
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return "", false
	}
	return resolved, info.IsDir()
}

// isRepositoryRoot reports whether a directory has a .git, which in a worktree or a submodule is a file.
func isRepositoryRoot(dir string) bool {
	return exists(filepath.Join(dir, ".git"))
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// Name returns the repository's name: its origin's, which every clone shares, or else its folder's.
func (r Repo) Name(ctx context.Context) string {
	url, _ := r.Git(ctx, "config", "--get", "remote.origin.url") // With no origin, the URL is empty.
	url = strings.TrimSuffix(strings.TrimRight(url, "/\r"), ".git")

	lastSegment := url[strings.LastIndexAny(url, `/:\`)+1:]
	if lastSegment == "" {
		return filepath.Base(r.Root)
	}
	return lastSegment
}

// OwnFolder is the name of sickbay's folder at the root. It holds the local history, and parts that are yet to be sent.
const OwnFolder = ".sickbay"

// Own returns the path of sickbay's folder.
func (r Repo) Own() string {
	return filepath.Join(r.Root, OwnFolder)
}

// MakeOwn makes sickbay's folder, with a file in it that makes git ignore the folder.
func (r Repo) MakeOwn() error {
	ignoreFile := filepath.Join(r.Own(), ".gitignore")
	if exists(ignoreFile) {
		return nil
	}
	if err := os.MkdirAll(r.Own(), 0o777); err != nil {
		return err
	}
	return os.WriteFile(ignoreFile, []byte("*\n"), 0o666)
}

// Abs returns the absolute path for a path that the user gave, which may be relative to the working directory.
func (r Repo) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.Dir, name)
}

// Locate returns a file that a report names, relative to the root and with forward slashes.
// A file that cannot be found keeps its name.
func (r Repo) Locate(file string) string {
	file = result.CleanPath(file)
	if result.IsAbs(file) {
		return r.locateAbsolute(file)
	}

	inWorkingDir := filepath.Join(r.Dir, file)
	relative, inside := r.relativeToRoot(inWorkingDir)
	if inside && exists(inWorkingDir) {
		return relative
	}
	return file
}

// locateAbsolute is Locate for an absolute path.
// A report may come from another checkout, so for a path outside this one it tries each shorter end.
func (r Repo) locateAbsolute(file string) string {
	if relative, inside := r.relativeToRoot(filepath.FromSlash(file)); inside {
		return relative
	}

	for i := range len(file) {
		if file[i] != '/' {
			continue
		}
		end := file[i+1:]
		if exists(filepath.Join(r.Root, end)) {
			return end
		}
	}
	return file
}

// relativeToRoot returns an absolute path relative to the root and with forward slashes, if it is inside the root.
func (r Repo) relativeToRoot(absolute string) (relative string, inside bool) {
	relative, err := filepath.Rel(r.Root, absolute)
	if err != nil {
		return "", false
	}
	return filepath.ToSlash(relative), filepath.IsLocal(relative)
}

// Upward returns the working directory and each folder above it, as far as the root.
func (r Repo) Upward() []string {
	dir := r.Dir
	dirs := []string{dir}
	for len(dir) > len(r.Root) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
