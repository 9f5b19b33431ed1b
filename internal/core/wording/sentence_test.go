package wording

import "testing"

func TestSentence(t *testing.T) {
	for text, want := range map[string]string{
		"made the rule":           "Made the rule.",
		"It has a stop.":          "It has a stop.",
		"cart.spec.ts is missing": "cart.spec.ts is missing.",
		"qa@example.com may not":  "qa@example.com may not.",
	} {
		if got := Sentence(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
