package cargo

import (
	"errors"
	"os"
)

func newFIFO(string) (*os.File, error) {
	return nil, errors.New("that takes a Unix shell; on Windows, use cargo-nextest")
}
