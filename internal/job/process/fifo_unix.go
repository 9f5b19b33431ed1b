//go:build unix

package process

import (
	"os"

	"golang.org/x/sys/unix"
)

// NewFIFO makes a named pipe and opens it for both reading and writing, so that neither end waits for the other to open.
func NewFIFO(path string) (*os.File, error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}
