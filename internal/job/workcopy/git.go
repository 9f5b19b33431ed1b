package workcopy

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// gitVariables would lead git from a copy back to the user's repository. Git sets them for its hooks.
var gitVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// copySettings follow the user's settings in a copy's repository, and so override them.
const copySettings = `
[core]
	bare = false
	worktree = ..
	fsmonitor = false
	hooksPath = .git/hooks
[gc]
	auto = 0
[maintenance]
	auto = false
`

// gitFolders are where git keeps one checkout's own state, and what it shares with the repository's other worktrees.
type gitFolders struct{ own, common string }

// findGitFolders follows a .git, which in a worktree or a submodule is a file that names a folder.
func findGitFolders(dotGit string) (folders gitFolders, found bool) {
	folders.own = pathInFile(dotGit, "gitdir:", dotGit)
	folders.common = pathInFile(filepath.Join(folders.own, "commondir"), "", folders.own)
	return folders, exists(filepath.Join(folders.own, "HEAD"))
}

// pathInFile returns the path that a file holds after a label, or the fallback if there is no such file.
func pathInFile(file, label, fallback string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		return fallback
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(content), label))
	if filepath.IsAbs(path) {
		return path
	}
	return resolved(filepath.Join(filepath.Dir(file), path))
}

// addRepository lists a repository of the copy's own, under the name of a .git. It has copies of the user's
// branches and index, and borrows the user's objects, which git only reads. It has no hooks.
func (s *surveyor) addRepository(ctx context.Context, name string, from gitFolders) error {
	now := time.Now()
	for _, folder := range []string{"", "objects", "objects/info", "refs", "info"} {
		s.entries = append(s.entries, entry{name: filepath.Join(name, folder), kind: plainFolder, mode: 0o755, modified: now})
	}

	settings, _ := os.ReadFile(filepath.Join(from.common, "config")) // Git works with no settings too.
	addText := func(file, text string) {
		e := entry{name: filepath.Join(name, file), kind: plainFile, mode: 0o600, modified: now, text: text}
		s.entries = append(s.entries, e)
	}
	addText("config", string(settings)+copySettings)
	addText("objects/info/alternates", filepath.Join(from.common, "objects")+"\n")

	sources := map[string]string{}
	for _, part := range []string{"packed-refs", "reftable", "shallow", "info/exclude", "info/attributes"} {
		sources[part] = from.common
	}
	for _, part := range []string{"HEAD", "index", "info/sparse-checkout"} {
		sources[part] = from.own
	}
	ownFiles, _ := os.ReadDir(from.own)
	for _, file := range ownFiles {
		if strings.HasPrefix(file.Name(), "sharedindex.") {
			sources[file.Name()] = from.own
		}
	}

	// The paths are resolved, since a link in their place would let git write to the user's repository.
	for part, folder := range sources {
		if err := s.add(ctx, filepath.Join(name, part), resolved(filepath.Join(folder, part))); err != nil {
			return err
		}
	}
	return s.addChildren(ctx, filepath.Join(name, "refs"), filepath.Join(from.common, "refs"))
}
