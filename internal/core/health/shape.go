package health

import (
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// A shape is a name, taken apart into the values that a program could have made up and the texts around them.
type shape struct {
	// texts has one more item than values. They alternate in the name, which starts and ends with a text.
	texts, values []string
}

// valuePattern matches a value. Those with several parts come first, so that each is one value.
var valuePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		uuid  = `[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
		clock = `\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?:[ _]?[AP]M)?Z?`
		date  = `\d{4}-\d\d-\d\d(?:[T _]` + clock + `)?`
		// This is how JavaScript, Java and HTTP write a time: Mon Jan 04 2027 10:48:03.
		spelledTime = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [[:alnum:] ]{5,11} ` + clock
		// A word with a digit in it is a number, a hash or a random word.
		word = `-?[[:alnum:]]*\d[[:alnum:]]*(?:\.\d+)*`
	)
	return regexp.MustCompile(`-?` + uuid + `|-?` + date + `|` + spelledTime + `|` + clock + `|` + word)
})

// numberedWord matches a word such as "user8271", whose letters a person wrote. Those of a hexadecimal number do not count.
var numberedWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-?[[:alpha:]]*[g-zG-Z][[:alpha:]]*)\d+$`)
})

func shapeOf(name string) shape {
	var s shape
	textStart := 0
	for _, match := range valuePattern().FindAllStringIndex(name, -1) {
		start, end := match[0], match[1]
		if letters := numberedWord().FindStringSubmatch(name[start:end]); letters != nil {
			start += len(letters[1])
		} else if name[start] == '-' && start > 0 && !strings.ContainsRune(" =([:,", rune(name[start-1])) {
			start++ // It joins two words, and is no sign.
		}
		s.texts = append(s.texts, name[textStart:start])
		s.values = append(s.values, name[start:end])
		textStart = end
	}
	s.texts = append(s.texts, name[textStart:])
	return s
}

// masked returns the name with a mark for each value that changes.
func (s shape) masked(changes []bool) string {
	var name strings.Builder
	for i, value := range s.values {
		name.WriteString(s.texts[i])
		if changes[i] {
			value = result.GeneratedMark
		}
		name.WriteString(value)
	}
	name.WriteString(s.texts[len(s.values)])
	return name.String()
}
