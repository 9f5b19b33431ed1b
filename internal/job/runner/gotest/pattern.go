package gotest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// pattern returns a value for -skip that picks the named tests, and
// whatever the user's own value does.
//
// The testing package goes by the first alternative that matches any part of a
// name, so "T/a/deep" before "T/a" would not skip T/a. Shorter ones go first.
func pattern(users string, names []string) string {
	var alternatives []string
	if users != "" {
		alternatives = splitPattern(users, '|')
	}
	for _, name := range names {
		levels := exactly(name)
		at := slices.IndexFunc(alternatives, func(a string) bool { return len(splitPattern(a, '/')) > len(levels) })
		if at < 0 {
			at = len(alternatives)
		}
		alternatives = slices.Insert(alternatives, at, strings.Join(levels, "/"))
	}
	return strings.Join(alternatives, "|")
}

// narrow returns a value for -run that picks the named tests, and of their
// subtests only those that the user's own value does.
func narrow(users string, names []string) string {
	var alternatives []string
	for _, name := range names {
		for _, own := range splitPattern(users, '|') {
			if levels, theirs := exactly(name), splitPattern(own, '/'); lets(own, name) {
				alternatives = append(alternatives, strings.Join(append(levels, theirs[min(len(levels), len(theirs)):]...), "/"))
			}
		}
	}
	return cmp.Or(strings.Join(slices.Compact(alternatives), "|"), "^$")
}

// exactly returns a pattern for each level of a test's name.
func exactly(name string) []string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return levels
}

// lets reports whether a value of -run lets the named test start.
func lets(run, name string) bool {
	levels := strings.Split(name, "/")
	return slices.ContainsFunc(splitPattern(run, '|'), func(alternative string) bool {
		for i, level := range splitPattern(alternative, '/') {
			if i >= len(levels) {
				break
			}
			if ok, err := regexp.MatchString(strings.ReplaceAll(level, " ", "_"), levels[i]); !ok && err == nil {
				return false
			}
		}
		return true
	})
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
