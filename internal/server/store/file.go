package store

import (
	"io/fs"
	"os"
	"path/filepath"

	"sickbay/internal/core/refusal"
)

// A file is an SQLite database as it was found when the store was opened.
type file struct {
	path     string
	identity fs.FileInfo
}

// findFile notes which file a location leads to now, through any links.
func findFile(location string) (*file, error) {
	path, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	identity, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &file{path: path, identity: identity}, nil
}

var errReplaced = refusal.Unavailable(
	"the database's file was moved or replaced while it was open; put it back, or to restore a backup, " +
		"stop the server, delete the -wal and -shm files, and copy the backup into place again")

// checkInPlace fails if the path no longer leads to the file that is open. SQLite would go on
// writing to the old one, and acknowledge uploads that no later process could find. The file may be nil.
func (f *file) checkInPlace() error {
	if f == nil {
		return nil
	}
	current, err := os.Stat(f.path)
	if os.IsNotExist(err) {
		return errReplaced
	}
	if err != nil {
		return err
	}
	if !os.SameFile(f.identity, current) {
		return errReplaced
	}
	return nil
}
