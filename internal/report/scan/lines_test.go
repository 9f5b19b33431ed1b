package scan_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"sickbay/internal/report/scan"
)

func TestLines(t *testing.T) {
	long := strings.Repeat("x", bufferSize-1)
	for in, want := range map[string][]string{
		"":             nil,
		"a\n\nb":       {"a", "", "b"},
		"a\r\nb\r\n":   {"a", "b"},
		"\x00\xff\n":   {"\x00\xff"},
		long + "\r\nb": {long, "b"},
	} {
		var got []string
		err := scan.Lines(strings.NewReader(in), func(line []byte) error {
			got = append(got, string(line))
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("Lines(%.20q) = %.20q, %v; want %.20q", in, got, err, want)
		}
	}
}

func TestLinesErrors(t *testing.T) {
	for name, tc := range map[string]struct {
		in   io.Reader
		want error
	}{
		"the longest line": {padded("", scan.MaxToken, "\n"), nil},
		"a longer line":    {padded("", scan.MaxToken+1, "\n"), scan.ErrTooLong},
		"a failing reader": {iotest.ErrReader(errDisk), errDisk},
	} {
		if err := scan.Lines(tc.in, func([]byte) error { return nil }); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestLinesStopsAtAnError(t *testing.T) {
	calls := 0
	err := scan.Lines(strings.NewReader("a\nb\n"), func([]byte) error {
		calls++
		return scan.ErrTooMany
	})
	if calls != 1 || !errors.Is(err, scan.ErrTooMany) {
		t.Errorf("got %v after %d calls, want ErrTooMany after 1", err, calls)
	}
}
