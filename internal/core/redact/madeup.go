package redact

import (
	"strings"
	"unicode"
)

// looksMadeUp reports whether a value is unlike the words that people write in code and in messages.
func looksMadeUp(value string) bool {
	hasSymbol := strings.ContainsAny(value, "!#$%&*+=?@^~")
	mixesDigits := strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, unicode.IsDigit)
	return hasSymbol || mixesDigits || isToken(value)
}

// isToken reports whether a text has a run of letters and digits that looks random.
func isToken(text string) bool {
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isAlphanumeric(c) }) {
		if looksRandom(run) {
			return true
		}
	}
	return false
}

const (
	// shortestRandomRun is the fewest letters and digits that can be told from a word.
	shortestRandomRun = 8
	// longestWord is the most letters and digits in a row that may still be a word or a number.
	longestWord = 19
	// A name in camel case has at least lettersPerCapital characters for each of its capitals.
	lettersPerCapital = 4
)

// looksRandom reports whether a run of letters and digits is no word, no number and no name in camel case.
func looksRandom(run string) bool {
	if len(run) < shortestRandomRun {
		return false
	}
	if len(run) > longestWord {
		return true
	}

	var digits, upper, lower int
	for _, c := range run {
		switch {
		case unicode.IsDigit(c):
			digits++
		case unicode.IsUpper(c):
			upper++
		default:
			lower++
		}
	}
	mixesDigits := digits > 0 && upper+lower > 0
	mixesCases := lower > 0 && upper*lettersPerCapital > len(run)
	return mixesDigits || mixesCases
}

// isAlphanumeric reports whether a character is a letter or a digit of ASCII.
func isAlphanumeric(c rune) bool {
	return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || ('0' <= c && c <= '9')
}
