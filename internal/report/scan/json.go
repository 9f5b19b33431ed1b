package scan

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A JSON walks a document from the top, so that only the values that a reader
// asks for are ever in memory. A value that the body of a loop leaves unread is
// skipped. After the first error every loop ends, and Close returns it.
type JSON struct {
	dec *jsontext.Decoder
	in  *bufferLimiter
	err error
}

// These kinds of token have no character of their own to stand for them.
const (
	kindNull    jsontext.Kind = 'n'
	kindInvalid jsontext.Kind = 0 // as at the end of the input
)

// NewJSON starts at the document's top-level value.
func NewJSON(r io.Reader) *JSON {
	in := &bufferLimiter{r: r}
	in.dec = jsontext.NewDecoder(in, jsontext.AllowInvalidUTF8(true))
	return &JSON{dec: in.dec, in: in}
}

// Object yields the keys of the next value. null counts as an empty object.
func (j *JSON) Object() iter.Seq[string] {
	return func(yield func(string) bool) {
		j.eachMember('{', func() bool {
			key := j.token()
			if j.err != nil {
				return false
			}
			name := key.String()
			return j.readOrSkip(func() bool { return yield(name) })
		})
	}
}

// Array yields once for each item of the next value. null counts as an empty array.
func (j *JSON) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		i := -1
		j.eachMember('[', func() bool {
			i++
			if i >= MaxTests {
				j.Fail(ErrTooMany)
				return false
			}
			return j.readOrSkip(func() bool { return yield(i) })
		})
	}
}

// Decode reads the next value into v, and reports whether it could.
func (j *JSON) Decode(v any) bool {
	if j.err == nil {
		j.Fail(json.UnmarshalDecode(j.dec, v))
	}
	return j.err == nil
}

// Fail ends the walk with err, unless it is nil or the walk has ended.
func (j *JSON) Fail(err error) {
	if j.err != nil || err == nil {
		return
	}
	var syntax *jsontext.SyntacticError
	var semantic *json.SemanticError

	switch {
	case j.in.err != nil:
		j.err = j.in.err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		j.err = ErrTruncated
	case errors.As(err, &syntax):
		j.err = fmt.Errorf("it is not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	case errors.As(err, &semantic):
		j.err = fmt.Errorf("the value at %s is not of the kind that this format has there", semantic.JSONPointer)
	default:
		j.err = err
	}
}

// LimitCount ends the walk if n things, such as results, are too many for a reader to hold.
func (j *JSON) LimitCount(n int) {
	if n > MaxTests {
		j.Fail(ErrTooMany)
	}
}

// Close returns the first error, and checks that nothing follows the document.
func (j *JSON) Close() error {
	if j.err == nil {
		if _, err := j.dec.ReadToken(); !errors.Is(err, io.EOF) {
			j.Fail(ErrTrailing)
		}
	}
	return j.err
}

// CloseAs is Close for a reader that has or has not recognised the document as
// its own. If it has not, lacks says what the document misses.
func (j *JSON) CloseAs(recognised bool, lacks error) error {
	err := j.Close()
	if recognised || errors.Is(err, ErrTruncated) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrForeign, err)
	}
	return fmt.Errorf("%w: %w", ErrForeign, lacks)
}

func (j *JSON) token() jsontext.Token {
	t, err := j.dec.ReadToken()
	j.Fail(err)
	if j.dec.StackDepth() > MaxDepth {
		j.Fail(ErrTooDeep)
	}
	return t
}

// eachMember enters an object or array, and calls member until that returns false or the value ends.
func (j *JSON) eachMember(opening jsontext.Kind, member func() bool) {
	if j.err != nil {
		return
	}
	kind := j.token().Kind()
	if j.err != nil || kind == kindNull {
		return
	}
	if kind != opening {
		j.Fail(&json.SemanticError{JSONPointer: j.dec.StackPointer()})
		return
	}

	for j.err == nil {
		next := j.dec.PeekKind()
		if next == '}' || next == ']' || next == kindInvalid {
			j.token() // This takes the closing bracket, or finds the error.
			return
		}
		if !member() {
			return
		}
	}
}

// readOrSkip lets the body of a loop read the next value, and skips the value if the body did not.
// It reports whether the loop is to go on.
func (j *JSON) readOrSkip(body func() bool) bool {
	depth := j.dec.StackDepth()
	offset := j.dec.InputOffset()
	if !body() {
		return false
	}

	wasRead := j.dec.InputOffset() != offset
	if !wasRead {
		j.token()
		for j.err == nil && j.dec.StackDepth() > depth {
			j.token()
		}
	}
	return true
}

// A bufferLimiter is the decoder's input. It keeps the decoder from buffering more than MaxToken.
type bufferLimiter struct {
	r         io.Reader
	dec       *jsontext.Decoder
	bytesRead int64
	err       error // of reading, which is a better reason than what the decoder makes of it
}

func (l *bufferLimiter) Read(p []byte) (int, error) {
	buffered := l.bytesRead - l.dec.InputOffset()
	if buffered > MaxToken {
		l.err = ErrTooLong
		return 0, l.err
	}

	n, err := l.r.Read(p)
	l.bytesRead += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}

// A Number takes any JSON value, and reads as 0 unless it is a number. It is
// for durations and lines, which must not make a report unreadable.
type Number float64

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(value []byte) error {
	f, _ := strconv.ParseFloat(string(value), 64)
	*n = Number(f)
	return nil
}

// Of returns the duration of n units.
func (n Number) Of(unit time.Duration) time.Duration { return Duration(float64(n), unit) }

// Line returns n as a line number.
func (n Number) Line() int32 {
	if n < 0 || n > math.MaxInt32 {
		return 0
	}
	return int32(n)
}
