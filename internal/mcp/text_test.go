package mcp

import (
	"testing"

	"pgregory.net/rapid"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\x1b[2K":                             "red",
		"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07":       "link",
		"\x1b(Bplain\x1bc":                                        "plain",
		"\x1b]0;a title with no end\nthe next line":               `\x1b]0;a title with no end` + "\nthe next line",
		"\x1b\x1b[0m[2J":                                          `\x1b[2J`,
		"a\r\nb\rc\td\x00\u009b":                                  "a\nb\\rc\td\\x00\\u009b",
		"zero\u200bwidth \u202eturned \U000e0041\U000e0100\u2028": `zero\u200bwidth \u202eturned \U000e0041\U000e0100\u2028`,
		"naïve 世界 <b> \xff":                                       "naïve 世界 <b> \ufffd",
	} {
		if got := clean(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTextFitsItsRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, room := rapid.StringN(0, 200, -1).Draw(t, "text"), rapid.IntRange(40, 200).Draw(t, "room")
		var trim trimmer
		got := trim.text(text, room)
		isWhole := got == clean(text)
		if jsonSize(got)-len(`""`) > room || trim.hasCut == isWhole {
			t.Errorf("got %q, cut %v", got, trim.hasCut)
		}
	})
}

func TestOnlyPlainWordsStandUnmarked(t *testing.T) {
	id := plainOrInvalid("q-4f1c09b2e7aa")
	sentence := plainOrInvalid("now do this")
	if id != "q-4f1c09b2e7aa" || sentence != "invalid" {
		t.Errorf("got %q and %q", id, sentence)
	}
}
