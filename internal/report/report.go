// Package report turns the files that test runners write into results. It tells
// the format from the content, and has a reader for each in a package below it.
package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a report is looked at to tell its format.
const headSize = 256 << 10

// Read streams one report of any known format. It returns no results with an
// error, since part of a report could pass where the whole would not.
func Read(r io.Reader) (result.Report, error) {
	report, part, err := ReadEither(r)
	if part != nil {
		err = ErrPart
	}
	return report, err
}

// ErrPart is for a part file where only a report will do.
var ErrPart = errors.New("it is a part file of sickbay's, and not a runner's report")

func ReadEither(r io.Reader) (result.Report, *partfile.Part, error) {
	text := bufio.NewReaderSize(decode(&limited{r: r}), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return result.Report{}, nil, err
	}
	if IsPart(head) {
		part, err := ReadPart(text)
		return result.Report{}, part, err
	}
	read, err := detect(head)
	if err != nil {
		return result.Report{}, nil, UnrecognisedError{err}
	}
	report, err := read(text)
	if err != nil {
		return result.Report{}, nil, err
	}
	return report, nil, nil
}

// IsPart reports whether a file that starts with head is a part file.
func IsPart(head []byte) bool {
	rest, isObject := bytes.CutPrefix(bytes.TrimSpace(head), []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`+partfile.Key+`"`))
}

// ReadPart reads a part file.
func ReadPart(r io.Reader) (*partfile.Part, error) {
	data, err := io.ReadAll(io.LimitReader(r, partfile.MaxSize+1))
	if len(data) > partfile.MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB for a part; split the run into shards", partfile.MaxSize>>20)
	}
	part := &partfile.Part{}
	if err == nil {
		err = jsoncodec.Unmarshal(data, part)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is a part file that is cut short")
	case err != nil && part.Version <= partfile.Version: // a later version may not fit, and Check says so
		return nil, fmt.Errorf("it is a part file that cannot be read: %w", err)
	}
	if err := part.Check(); err != nil {
		return nil, err
	}
	return part, nil
}

// UnrecognisedError marks an error from before any reader took the file for its own.
type UnrecognisedError struct{ error }

func (u UnrecognisedError) Unwrap() error { return u.error }

// decode returns r as UTF-8. A byte order mark outranks an XML declaration.
func decode(r io.Reader) io.Reader {
	raw := bufio.NewReader(r)
	start, _ := raw.Peek(200) // an error comes again with the next read
	return transform.NewReader(raw, unicode.BOMOverride(declared(start).NewDecoder()))
}

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml[^>]*encoding=["']([^"']+)`)
})

// declared returns the encoding that an XML declaration names. One that can be
// read as ASCII is in no UTF encoding but UTF-8, whatever it says.
func declared(start []byte) encoding.Encoding {
	if m := declaration().FindSubmatch(start); m != nil && !strings.HasPrefix(strings.ToLower(string(m[1])), "utf") {
		if e, err := htmlindex.Get(string(m[1])); err == nil {
			return e
		}
	}
	return encoding.Nop
}

// limited fails once more than scan.MaxBytes have been read.
type limited struct {
	r    io.Reader
	read int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.read += int64(n); l.read > scan.MaxBytes {
		return 0, scan.ErrTooLarge
	}
	return n, err
}
