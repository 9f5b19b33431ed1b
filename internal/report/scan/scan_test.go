package scan_test

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"sickbay/internal/report/scan"
)

var errDisk = errors.New("the disk failed")

// repeated returns a reader of s, n times over, that needs little memory.
func repeated(s string, n int) io.Reader {
	return io.LimitReader(&cycle{text: strings.Repeat(s, 4096)}, int64(n*len(s)))
}

type cycle struct {
	text string
	pos  int
}

// Read fills p, since under the race detector each read costs the JSON decoder as much as all that it holds.
func (c *cycle) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		copied := copy(p[n:], c.text[c.pos:])
		n, c.pos = n+copied, (c.pos+copied)%len(c.text)
	}
	return n, nil
}

// padded returns a reader of size bytes: before, after, and letters between them.
func padded(before string, size int, after string) io.Reader {
	return io.MultiReader(strings.NewReader(before), repeated("x", size-len(before)-len(after)), strings.NewReader(after))
}

func TestClip(t *testing.T) {
	const gap = "\n[…]\n"
	start, end := strings.Repeat("a", scan.MaxText/2), strings.Repeat("z", scan.MaxText/2)
	for name, tc := range map[string]struct{ in, want string }{
		"empty":           {"", ""},
		"blank space":     {"\n\t a b \r\n", "a b"},
		"invalid bytes":   {"a\xff\xfeb", "a\uFFFDb"},
		"colour":          {"\x1b[1;31mred\x1b[0m", "red"},
		"at the limit":    {start + end, start + end},
		"over the limit":  {start + "m" + end, start + gap + end},
		"far over":        {start + strings.Repeat("m", 5*scan.MaxText) + end, start + gap + end},
		"cut in a letter": {start[1:] + "éé" + end[1:], start[1:] + gap + end[1:]},
	} {
		if got := scan.Clip(tc.in); got != tc.want {
			t.Errorf("%s: got %d bytes, %.20q; want %d, %.20q", name, len(got), got, len(tc.want), tc.want)
		}
	}
}

func TestTextIsTheSameInAnyPieces(t *testing.T) {
	whole := "start " + strings.Repeat("0123€", scan.MaxText) + " end"
	for _, size := range []int{1, 7, scan.MaxText, 3 * scan.MaxText} {
		var text scan.Text
		for i := 0; i < len(whole); i += size {
			text.Add(whole[i:min(i+size, len(whole))])
		}
		if got := text.String(); got != scan.Clip(whole) || !utf8.ValidString(got) {
			t.Errorf("pieces of %d bytes give another text than the whole", size)
		}
	}
}

func TestSeconds(t *testing.T) {
	for in, want := range map[string]time.Duration{
		"1.5":           1500 * time.Millisecond,
		"\t2\n":         2 * time.Second,
		"1e-3":          time.Millisecond,
		"0,288":         288 * time.Millisecond,
		"1,234.56":      1234560 * time.Millisecond,
		"1,000,341.112": 1000341112 * time.Millisecond,
		"1,000,000":     1e6 * time.Second,
		"":              0,
		"soon":          0,
		"-1":            0,
		"NaN":           0,
		"Inf":           0,
		"1e10":          0,
		"1e999":         0,
	} {
		if got := scan.Seconds(in); got != want {
			t.Errorf("Seconds(%q) = %v, want %v", in, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for in, want := range map[string]int32{
		"12": 12, "\t3\n": 3, "": 0, "-1": 0, "1.5": 0, "many": 0,
		"99999999999": math.MaxInt32, // as 0, a claim of failures would go unnoticed
	} {
		if got := scan.Count(in); got != want {
			t.Errorf("Count(%q) = %d, want %d", in, got, want)
		}
	}
}
