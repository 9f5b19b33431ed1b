package workcopy

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A ProjectFile is a file or a link of a snapshot.
type ProjectFile struct {
	// Name is relative to the root, with forward slashes.
	Name string
	// Path is where a file's content can be read. A link has a Target instead.
	Path, Target string
	Size         int64
	Executable   bool
	Tracked      bool
}

// Files returns the project's own files, which are those that git does not ignore. It leaves out what tools are known
// to write, unless git tracks it. Outside a repository no file is tracked.
func (s *TreeSnapshot) Files(ctx context.Context) ([]ProjectFile, error) {
	var tracked, untracked map[string]bool
	inGit := exists(filepath.Join(s.Folder(), ".git", "HEAD"))
	if inGit {
		var err error
		if tracked, err = s.gitFiles(ctx, "--cached"); err != nil {
			return nil, err
		}
		if untracked, err = s.gitFiles(ctx, "--others", "--exclude-standard"); err != nil {
			return nil, err
		}
	}

	var files []ProjectFile
	for _, e := range s.entries {
		name := filepath.ToSlash(e.name)
		if e.kind != plainFile && e.kind != plainLink || slices.Contains(strings.Split(name, "/"), ".git") {
			continue
		}
		// Git lists a submodule, and none of its files.
		isTracked := hasPart(name, func(part string) bool { return tracked[part] })
		isIgnored := inGit && !hasPart(name, func(part string) bool { return untracked[part] })
		if !isTracked && (isIgnored || hasPart(name, isWrittenByTool)) {
			continue
		}

		file := ProjectFile{Name: name, Target: e.text, Tracked: isTracked}
		if e.kind == plainFile {
			file = ProjectFile{Name: name, Path: e.source, Size: e.size, Executable: e.mode&0o100 != 0, Tracked: isTracked}
		}
		files = append(files, file)
	}
	return files, nil
}

// gitFiles returns the set of names that git lists with some options.
func (s *TreeSnapshot) gitFiles(ctx context.Context, options ...string) (map[string]bool, error) {
	listed, err := gitIn(ctx, s.Folder(), append([]string{"ls-files", "-z"}, options...)...)
	names := map[string]bool{}
	for name := range strings.SplitSeq(listed, "\x00") {
		names[strings.TrimSuffix(name, "/")] = true
	}
	return names, err
}

// hasPart reports whether a relative name fits, or one of the folders on its way does.
func hasPart(name string, fits func(part string) bool) bool {
	for ; name != "."; name = path.Dir(name) {
		if fits(name) {
			return true
		}
	}
	return false
}

func isWrittenByTool(name string) bool {
	return endsWithAny(name, byproducts...) || endsWithAny(name, projectCaches...)
}
