package workcopy

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// writeEntries makes the plain folders and files among some entries, in root. It returns the entries with the new files as
// their sources, and without the files that could not be read. The folders are left writable, until finishFolders.
func writeEntries(ctx context.Context, root string, entries []entry) ([]entry, error) {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.kind != plainFolder {
			continue
		}
		if err := os.Mkdir(filepath.Join(root, e.name), 0o700); err != nil {
			return nil, err
		}
	}

	// Each worker takes a run of files, since workers that write to the same folder wait for each other.
	const filesPerTask = 128
	written := slices.Clone(entries)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for task := range slices.Chunk(written, filesPerTask) {
		workers.Go(func() error { return writeFiles(ctx, root, task) })
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(written, func(e entry) bool { return e.name == "" }), nil
}

// writeFiles writes the files among some entries, and updates those entries. It blanks that of a file which is out of reach.
func writeFiles(ctx context.Context, root string, entries []entry) error {
	for i, e := range entries {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if e.kind != plainFile {
			continue
		}

		path := filepath.Join(root, e.name)
		err := writeFile(path, e)
		switch {
		case isOutOfReach(err):
			entries[i] = entry{}
		case err != nil:
			return err
		default:
			entries[i].source = path
		}
	}
	return nil
}

// writeFile makes a new file with an entry's content, mode and time.
func writeFile(path string, e entry) error {
	var err error
	if e.source == "" {
		err = os.WriteFile(path, []byte(e.text), 0o600)
	} else {
		err = cloneFile(e.source, path)
	}
	if err != nil {
		return err
	}
	return setModeAndTime(path, e.mode, e.modified)
}

func setModeAndTime(path string, mode fs.FileMode, modified time.Time) error {
	if err := os.Chmod(path, mode.Perm()); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, modified)
}

// finishFolders gives the plain folders among some entries their modes and times, once all has been written to them.
func finishFolders(root string, entries []entry) error {
	for _, e := range slices.Backward(entries) {
		if e.kind != plainFolder {
			continue
		}
		if err := setModeAndTime(filepath.Join(root, e.name), e.mode, e.modified); err != nil {
			return err
		}
	}
	return nil
}

// copyContent copies a file to a new one. On Linux, a file system that has reflinks shares the blocks between the two.
func copyContent(source, destination string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()

	to, err := os.OpenFile(destination, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// copyFolder copies all that is in a folder to a new one, unless that is past a limit. Links get the targets that retarget gives.
func copyFolder(ctx context.Context, source, destination string, limit uint64, retarget func(entry) string) error {
	entries, err := surveyPlain(ctx, source, limit)
	if err != nil {
		return err
	}
	if _, err := writeEntries(ctx, destination, entries); err != nil {
		return err
	}
	for _, e := range entries {
		if e.kind != plainLink {
			continue
		}
		if err := os.Symlink(retarget(e), filepath.Join(destination, e.name)); err != nil {
			return err
		}
	}
	return finishFolders(destination, entries)
}
