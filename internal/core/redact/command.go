package redact

import "strings"

// Command returns a command's words, each stripped by a function such as Text. It also strips the value of a secret
// flag or variable, which may be too short to be looked for in other text, or in a word of its own.
func Command(words []string, strip func(string) string) []string {
	var stripped []string
	previous := ""
	for _, word := range words {
		match := assignment().FindStringSubmatch(word)
		password := passwordOfUser(previous, word)
		switch {
		case password != "":
			stripped = append(stripped, strip(strings.TrimSuffix(word, password))+Mark)
		case takesSecret(previous) && isValueOf(previous, word) && isSecretValue(previous, word):
			stripped = append(stripped, Mark)
		case match != nil && !scriptFlag().MatchString(previous) && isSecretValue(match[1], match[2]):
			stripped = append(stripped, strings.TrimSuffix(word, match[2])+Mark)
		default:
			stripped = append(stripped, strip(word))
		}
		previous = word
	}
	return stripped
}
