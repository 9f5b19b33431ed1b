package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Lines calls each for every line of r, without its line end, until it returns
// an error. The bytes are valid only during the call.
func Lines(r io.Reader, each func(line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, initialBufferSize), MaxToken)
	lines.Split(newLineSplitter())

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

// newLineSplitter returns a bufio.ScanLines that remembers how far it has searched.
// Without that, each read would search a long line from its start again.
func newLineSplitter() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// initialBufferSize is how much input is held at first. The buffer grows for a longer line or tag.
const initialBufferSize = 64 << 10
