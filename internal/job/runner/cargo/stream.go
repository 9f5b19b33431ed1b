package cargo

import (
	"bytes"
	"io"
)

// maxKept bounds the output that is kept of one test binary. Beyond it the middle is dropped, since a harness
// says at the start how many tests there are, and at the end which failed.
const maxKept = 64 << 20

// A markedStream passes output on as it comes, without its marks. At each mark it hands over all since the last one.
type markedStream struct {
	to     io.Writer
	mark   []byte
	pieces chan<- string

	kept []byte
	// held is the end of the output so far, if that may be the start of a mark.
	held []byte
}

func (s *markedStream) Write(p []byte) (int, error) {
	rest := bytes.Join([][]byte{s.held, p}, nil)
	for {
		before, after, found := bytes.Cut(rest, s.mark)
		if !found {
			break
		}
		s.pass(before)
		s.pieces <- string(s.kept)
		s.kept = s.kept[:0]
		rest = after
	}

	certain := len(rest)
	if at := bytes.LastIndexByte(rest, s.mark[0]); at >= 0 && bytes.HasPrefix(s.mark, rest[at:]) {
		certain = at
	}
	s.pass(rest[:certain])
	s.held = rest[certain:]
	return len(p), nil
}

func (s *markedStream) pass(output []byte) {
	if len(output) == 0 {
		return
	}
	_, _ = s.to.Write(output) // Tests must go on even if no one reads their output.
	s.kept = append(s.kept, output...)
	if len(s.kept) > maxKept {
		s.kept = append(s.kept[:maxKept/4], s.kept[len(s.kept)-maxKept/2:]...)
	}
}

// finish returns all since the last mark.
func (s *markedStream) finish() string {
	s.pass(s.held)
	s.held = nil
	return string(s.kept)
}
