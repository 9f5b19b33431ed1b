package historyfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"sickbay/internal/job/userfile"

	"github.com/klauspost/compress/gzip"
	"github.com/natefinch/atomic"
)

// IsDatabase reports whether a path is an SQLite database's own file, or one of the two that SQLite keeps beside it.
func IsDatabase(path, database string) bool {
	path = strings.TrimSuffix(path, "-wal")
	path = strings.TrimSuffix(path, "-shm")
	return userfile.Same(path, database)
}

// MayReplace reports whether saving to a path would lose nothing but an earlier export or backup.
func MayReplace(path string) bool {
	return userfile.MayReplace(path, func(head []byte) bool {
		for _, magic := range []string{userfile.GzipMagic, exportMagic, backupMagic} {
			if bytes.HasPrefix(head, []byte(magic)) {
				return true
			}
		}
		return false
	})
}

// Save writes a file that only its owner can read, whole or not at all. It compresses one whose name ends in .gz.
func Save(path string, content io.Reader) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a plain file; use - for standard output")
	}
	if !strings.HasSuffix(path, ".gz") {
		return atomic.WriteFile(path, content)
	}

	compressed, w := io.Pipe()
	defer compressed.Close()
	go func() { w.CloseWithError(compress(w, content)) }()
	return atomic.WriteFile(path, compressed)
}

func compress(w io.Writer, content io.Reader) error {
	zipped := gzip.NewWriter(w)
	if _, err := io.Copy(zipped, content); err != nil {
		return err
	}
	return zipped.Close()
}
