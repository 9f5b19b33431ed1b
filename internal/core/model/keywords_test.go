package model

import "testing"

func TestKeywords(t *testing.T) {
	for search, want := range map[string]bool{
		"":           true,
		"COUPON":     true,
		" cart appl": true,
		"cart tax":   false,
		"couponcart": false,
	} {
		if got := KeywordsOf(search).AreIn("Applies a coupon", "cart"); got != want {
			t.Errorf("%q: got %v, want %v", search, got, want)
		}
	}
}
