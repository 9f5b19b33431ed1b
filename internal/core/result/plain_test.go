package result

import "testing"

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\x1b[2K\x1b[?25l":              "red",
		"\x1b[4:3mcurly\x1b(B\x1bc":                         "curly",
		"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07": "link",
		"<b>\x1b</b>\x1b[</i>m":                             "<b>\x1b</b>\x1b[</i>m",
		"<b>\x1b]</b><i>\x07</i>":                           "<b>\x1b]</b><i>\x07</i>",
	} {
		if got := Plain(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
