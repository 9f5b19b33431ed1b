package wording_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/wording"
)

func TestMarkdown(t *testing.T) {
	tests := []struct{ name, got, want string }{
		{"code is one line", wording.Code(" @team\n  **bold** "), "`@team **bold**`"},
		{"code outlasts its own backticks", wording.Code("`a`` b"), "``` `a`` b ```"},
		{"nothing is no span", wording.Code(" \n"), ""},
		{"a long text ends between characters", wording.Clip("x" + strings.Repeat("é", 400)), "x" + strings.Repeat("é", 299) + "…"},
		{"an address is a link", wording.Link("https://example.com/a?b=1"), "<https://example.com/a?b=1>"},
		{"a disguised address is code", wording.Link("[a](https://example.com)"), "`[a](https://example.com)`"},
		{"a cell keeps its bar", wording.TableRow("a|b", ""), `| a\|b |  |` + "\n"},
		{"a head has a rule for each column", wording.TableHead("A", "B"), "\n| A | B |\n|---|---|\n"},
	}
	for _, test := range tests {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, test.got, test.want)
		}
	}
}

func TestWriteSection(t *testing.T) {
	large := strings.Repeat("x", 9000)
	tests := []struct {
		name  string
		items []string
		want  string
	}{
		{"no items, no heading", nil, ""},
		{"all that fit", []string{"a", "b"}, "H:ab"},
		{"the rest are counted", []string{large, large, "c"}, "H:" + large + "\nAnd 2 more, which `--json` lists.\n"},
	}
	for _, test := range tests {
		var b strings.Builder
		wording.WriteSection(&b, "H:", test.items, strings.Clone)
		if b.String() != test.want {
			t.Errorf("%s: got %.60q, want %.60q", test.name, b.String(), test.want)
		}
	}
}
