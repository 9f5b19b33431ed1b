package charset_test

import (
	"io"
	"strings"
	"testing"

	"sickbay/internal/report/charset"
)

func readAll(t *testing.T, r io.Reader) string {
	t.Helper()
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryWayOfDecodingAgrees(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"empty", "", ""},
		{"no mark", "café", "café"},
		{"no mark, and not ASCII at the start", "été", "été"},
		{"invalid bytes are kept", "caf\xe9", "caf\xe9"},
		{"UTF-8 with a mark", "\xef\xbb\xbfcafé", "café"},
		{"UTF-16, little end first", "\xff\xfea\x00\xe9\x00", "aé"},
		{"UTF-16, big end first", "\xfe\xff\x00a\x00\xe9", "aé"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for how, got := range map[string]string{
				"Decode of a string": charset.Decode(c.content),
				"Decode of bytes":    string(charset.Decode([]byte(c.content))),
				"NewReader":          readAll(t, charset.NewReader(strings.NewReader(c.content))),
				"NewDocumentReader":  readAll(t, charset.NewDocumentReader(strings.NewReader(c.content))),
			} {
				if got != c.want {
					t.Errorf("%s gave %q, want %q", how, got, c.want)
				}
			}
		})
	}
}

func TestDeclaredEncoding(t *testing.T) {
	for _, c := range []struct{ name, mark, declared, body, want string }{
		{name: "Latin-1", declared: "ISO-8859-1", body: "caf\xe9", want: "café"},
		{name: "a mark outranks it", mark: "\xef\xbb\xbf", declared: "ISO-8859-1", body: "café", want: "café"},
		{name: "UTF-16 that is not", declared: "UTF-16", body: "café", want: "café"},
		{name: "unknown", declared: "no-such-encoding", body: "café", want: "café"},
	} {
		declaration := `<?xml version="1.0" encoding="` + c.declared + `"?>`
		got := readAll(t, charset.NewDocumentReader(strings.NewReader(c.mark+declaration+c.body)))
		if got != declaration+c.want {
			t.Errorf("%s: got %q, want it to end in %q", c.name, got, c.want)
		}
	}
}
