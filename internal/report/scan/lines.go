package scan

import (
	"bufio"
	"errors"
	"io"
)

// Lines calls each for every line of r, without its line end, until it returns
// an error. The bytes are valid only during the call.
func Lines(r io.Reader, each func(line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), MaxToken)
	for lines.Scan() {
		if err := each(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ErrTooLong
	}
	return lines.Err()
}
