package gotest

import (
	"regexp"
	"slices"
	"strings"
)

// skipPattern returns a value for -skip that leaves out the named tests, and
// whatever the user's own value does.
//
// The testing package goes by the first alternative that matches any part of a
// name, so "T/a/deep" before "T/a" would let T/a run. Shorter ones go first.
func skipPattern(users string, names []string) string {
	var alternatives []string
	if users != "" {
		alternatives = splitPattern(users, '|')
	}
	for _, name := range names {
		levels := strings.Split(name, "/")
		for i, level := range levels {
			levels[i] = "^" + regexp.QuoteMeta(level) + "$"
		}
		at := slices.IndexFunc(alternatives, func(a string) bool { return len(splitPattern(a, '/')) > len(levels) })
		if at < 0 {
			at = len(alternatives)
		}
		alternatives = slices.Insert(alternatives, at, strings.Join(levels, "/"))
	}
	return strings.Join(alternatives, "|")
}

// splitPattern splits a pattern at each separator that is outside brackets and parentheses.
func splitPattern(pattern string, separator byte) (parts []string) {
	brackets, parentheses, start := 0, 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(brackets-1, 0)
		case brackets > 0:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case c == separator && parentheses == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}
