package workcopy

import (
	"context"
	"path/filepath"
	"slices"

	"sickbay/internal/core/comments"
)

// PossibleLeftovers returns the names of the untracked and ignored files and folders that a test may once have left,
// the newest first. Dependencies, settings, source files and what tools write are not among them. Outside git there are none.
func (s *TreeSnapshot) PossibleLeftovers(ctx context.Context) []string {
	if !exists(filepath.Join(s.Folder(), ".git", "HEAD")) {
		return nil
	}
	untracked, _ := s.gitFiles(ctx, "--others", "--directory") // If git fails, nothing is known to be untracked.

	var found []entry
	for _, e := range s.entries {
		name := filepath.ToSlash(e.name)
		isPlain := e.kind == plainFolder || e.kind == plainFile && !comments.Knows(name)
		if untracked[name] && isPlain && !e.servesAnyCommit() && !isWrittenByTool(name) && !s.holdsWorkingDirectory(e.name) {
			found = append(found, e)
		}
	}
	slices.SortStableFunc(found, func(a, b entry) int { return b.modified.Compare(a.modified) })

	var names []string
	for _, e := range found {
		names = append(names, filepath.ToSlash(e.name))
	}
	return names
}

func (s *TreeSnapshot) holdsWorkingDirectory(name string) bool {
	return isWithin(s.repo.Dir, filepath.Join(s.repo.Root, name))
}

// Omit keeps a file or folder out of the copies that are made from now on. No copy may be in the making.
func (s *TreeSnapshot) Omit(name string) {
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return isWithin(e.name, filepath.FromSlash(name)) })
}

// Remove takes one of the snapshot's possible leftovers out of the copy. That is a change like any other, and can be put back.
func (c *WorkingCopy) Remove(name string) error {
	return removeTree(filepath.Join(c.Repo.Root, name))
}
