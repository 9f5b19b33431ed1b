package wording_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
)

func TestLineCannotSteerATerminalOrCI(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext é":    "plain\ttext é",
		"a\nb\x1b[31m":     `a\nb\x1b[31m`,
		"a\u202eb":         `a\u202eb`,
		"x ##vso[a] ##[b]": `x #\#vso[a] #\#[b]`,
	} {
		if got := wording.Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestExcerptLines(t *testing.T) {
	letters := func(text string) string { return strings.Join(strings.Split(text, ""), "\n") }
	for name, test := range map[string]struct{ detail, want string }{
		"blank lines":       {"a \r\n\n  b\n", "a|  b"},
		"one line too many": {letters("abcdefghijklm"), "a|b|c|d|e|f|g|h|i|j|k|l|m"},
		"two too many":      {letters("abcdefghijklmn"), "a|b|c|d|e|f|g|h|… 2 more lines|k|l|m|n"},
		"a cut in a letter": {"x" + strings.Repeat("é", 200), "x" + strings.Repeat("é", 149) + "…"},
	} {
		if got := strings.Join(wording.ExcerptLines(test.detail), "|"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestRemoveCommandQuotesItsWords(t *testing.T) {
	entry := &rule.Rule{Selector: rule.Selector{Test: "adds an item", Scope: "cart.spec.ts"}}
	want := "sickbay manifest remove 'adds an item' --scope cart.spec.ts --json"
	if got := wording.RemoveCommand(entry, "--json"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
