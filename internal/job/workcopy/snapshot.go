// Package workcopy lets tests run in a copy of a project, so that experiments start from the same files each time
// and nothing of the user's is written, moved or deleted.
//
// Take freezes the project as it is now, in a TreeSnapshot. Any number of working copies can be made of that, and
// each has a home and a temporary folder of its own. A WorkingCopy tells what has changed in it, and puts that back.
package workcopy

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// A TreeSnapshot is a project's files at one time. The user's later edits do not reach it.
type TreeSnapshot struct {
	origin
	folder *claimedFolder
	// entries are the project's, with each folder before what it holds.
	entries []entry
	// isOfCommit means that the files are not those from which the user has installed the project.
	isOfCommit bool
}

// Take makes a snapshot of a project's tracked, untracked and ignored files.
// It also removes the copies that a killed process has left behind.
func Take(ctx context.Context, repo checkout.Repo, env process.Env) (*TreeSnapshot, error) {
	if filepath.Dir(repo.Root) == repo.Root {
		return nil, errors.New("experiments run in a copy of the project, so it cannot be the root of the file system")
	}
	limit, err := sizeLimit(env)
	if err != nil {
		return nil, err
	}

	from := newOrigin(repo, env)
	from.virtualenv = virtualenvByPath(ctx, repo, env)
	entries, err := from.survey(ctx, repo.Root, limit)
	if err != nil {
		return nil, err
	}
	folder, err := claim(from.place(), "snapshot of "+repo.Root)
	if err != nil {
		return nil, err
	}

	s := &TreeSnapshot{origin: from, folder: folder}
	s.entries, err = writeEntries(ctx, s.Folder(), entries)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("copying the project: %w", err), s.Close())
	}
	return s, nil
}

// Folder returns the folder that holds the snapshot's regular files. It is only to be read.
func (s *TreeSnapshot) Folder() string { return filepath.Join(s.folder.path, "files") }

// Close removes the snapshot. Its working copies can no longer be put back.
func (s *TreeSnapshot) Close() error { return s.folder.release() }
