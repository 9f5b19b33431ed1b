package manifest

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// A File is where a manifest is kept.
type File struct {
	Path string // absolute
	Name string // as messages give it
}

// Load reads the manifest. The error is only ever about reaching the file.
func (f File) Load() (*Manifest, error) {
	data, err := f.read()
	if err != nil {
		return nil, err
	}
	return Parse(f.Name, data), nil
}

// read returns the file's content. It stops just past the limit on size, which is enough to refuse the file.
func (f File) read() ([]byte, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxBytes+1))
}

// Update makes an edit, and creates the file if need be. A reader sees the old
// file or the new, and edits made at the same time do not undo each other.
func (f File) Update(edit Edit, now time.Time) (Entry, error) {
	if target, err := filepath.EvalSymlinks(f.Path); err == nil {
		f.Path = target // renaming onto a link would replace the link
	}
	lock := flock.New(f.lockPath())
	if err := lock.Lock(); err != nil {
		return Entry{}, fmt.Errorf("locking %s: %w", f.Name, err)
	}
	defer lock.Close()

	data, err := f.read()
	created := errors.Is(err, fs.ErrNotExist)
	if created {
		data = []byte("{}\n")
	} else if err != nil {
		return Entry{}, err
	}

	data, entry, err := Apply(f.Name, data, edit, now)
	if err != nil {
		return Entry{}, err
	}

	if err := atomic.WriteFile(f.Path, bytes.NewReader(data)); err != nil {
		return Entry{}, fmt.Errorf("writing %s: %w", f.Name, err)
	}
	if created {
		return entry, os.Chmod(f.Path, 0o644) // it began as a private temporary file
	}
	return entry, nil
}

// lockPath returns the file that is locked during an edit. The manifest itself
// cannot be locked, since it is replaced, and a lock beside it would be committed.
func (f File) lockPath() string {
	name := fmt.Sprintf("sickbay-%d-%.8x.lock", os.Getuid(), sha256.Sum256([]byte(f.Path)))
	return filepath.Join(os.TempDir(), name)
}
