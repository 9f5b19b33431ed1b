package model

import "strings"

// Keywords are the words that a person has typed into a search box, in lower case.
type Keywords []string

// KeywordsOf splits a search into its words.
func KeywordsOf(search string) Keywords {
	return strings.Fields(strings.ToLower(search))
}

// AreIn reports whether each keyword is part of one of the texts, in any case. An empty search finds everything.
func (k Keywords) AreIn(texts ...string) bool {
	if len(k) == 0 {
		return true
	}

	text := strings.ToLower(strings.Join(texts, "\n"))
	for _, word := range k {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
