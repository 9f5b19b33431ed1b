// Package userfile reads and writes the files that a command line names, with the care that a user's own files need.
package userfile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/report/charset"

	"github.com/klauspost/compress/gzip"
)

// GzipMagic is how a compressed file starts.
const GzipMagic = "\x1f\x8b"

// HeadBytes is how much of a file's start it takes to tell what kind of file it is.
const HeadBytes = 100

// An OpenFile reads a file's text as UTF-8.
type OpenFile struct {
	*bufio.Reader
	file io.Closer
}

// Close closes the file. It leaves standard input open.
func (f OpenFile) Close() error { return f.file.Close() }

// OpenText opens a file that may be compressed, or have a byte order mark. The name "-" stands for standard input.
// Its error leaves the name out, for the caller to give it as the user did.
func OpenText(in checkout.Repo, stdin io.Reader, name string) (OpenFile, error) {
	file := io.NopCloser(stdin)
	if name != reportfiles.Stdin {
		opened, err := os.Open(in.Abs(name))
		if err != nil {
			return OpenFile{}, errors.Unwrap(err)
		}
		file = opened
	}

	plain, err := decompressed(file)
	if err != nil {
		_ = file.Close() // it was only read
		return OpenFile{}, err
	}
	return OpenFile{Reader: bufio.NewReader(charset.NewReader(plain)), file: file}, nil
}

// decompressed returns what a stream holds, whether or not it is compressed.
func decompressed(r io.Reader) (io.Reader, error) {
	raw := bufio.NewReader(r)
	magic, _ := raw.Peek(len(GzipMagic)) // a fault comes again at the first read
	if string(magic) != GzipMagic {
		return raw, nil
	}
	return gzip.NewReader(raw)
}

// MayReplace reports whether writing to a path would lose nothing but an earlier file of the same kind.
func MayReplace(path string, sameKind func(head []byte) bool) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return true
	}

	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()

	head, err := io.ReadAll(io.LimitReader(f, HeadBytes))
	return err == nil && sameKind(head)
}

// Write replaces a file, and makes its folder if need be.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// Append adds text to the end of a file, which it makes if need be.
func Append(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// Same reports whether two paths lead to one file that exists.
func Same(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
