package process

import (
	"errors"
	"os"
)

// NewFIFO always fails here.
func NewFIFO(string) (*os.File, error) {
	return nil, errors.ErrUnsupported
}
