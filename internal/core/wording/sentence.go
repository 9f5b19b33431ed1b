package wording

import "strings"

// Sentence gives a message a capital and a full stop. A first word that is not all plain letters is taken for a name,
// such as a file's, and keeps its case.
func Sentence(text string) string {
	firstWord, _, _ := strings.Cut(text, " ")
	isPlainWord := firstWord != "" && strings.Trim(firstWord, "abcdefghijklmnopqrstuvwxyz") == ""
	if isPlainWord {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
