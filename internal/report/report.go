// Package report turns the files that test runners write into results. It tells
// the format from the content, and has a reader for each in a package below it.
package report

import (
	"bufio"
	"errors"
	"io"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/report/charset"
	"sickbay/internal/report/scan"
)

// headSize is how much of a report is looked at to tell its format.
const headSize = 256 << 10

// Read streams one report of any known format. It returns no results with an
// error, since part of a report could pass where the whole would not.
func Read(r io.Reader) (result.Report, error) {
	report, part, err := ReadEither(r)
	if err != nil {
		return result.Report{}, err
	}
	if part != nil {
		return result.Report{}, ErrPart
	}
	return report, nil
}

// ReadEither is Read for a file that may be a part file instead. If it is one, the report is empty.
func ReadEither(r io.Reader) (result.Report, *partfile.Part, error) {
	text := bufio.NewReaderSize(charset.NewDocumentReader(&sizeLimiter{source: r}), headSize)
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
		return result.Report{}, nil, UnrecognisedError{error: err}
	}
	report, err := read(text)
	if err != nil {
		return result.Report{}, nil, err
	}
	return report, nil, nil
}

// UnrecognisedError marks an error from before any reader took the file for its own.
type UnrecognisedError struct{ error }

func (u UnrecognisedError) Unwrap() error { return u.error }

// A sizeLimiter is a reader that fails once more than scan.MaxBytes have been read.
type sizeLimiter struct {
	source    io.Reader
	bytesRead int64
}

func (l *sizeLimiter) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	l.bytesRead += int64(n)
	if l.bytesRead > scan.MaxBytes {
		return 0, scan.ErrTooLarge
	}
	return n, err
}
