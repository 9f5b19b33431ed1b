package gotest

import (
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// The values of -run and -skip are patterns. A pattern is a list of alternatives, joined by "|". An
// alternative is a list of regular expressions, joined by "/", with one for each level of a test's name.

// matchesNothing is a pattern that picks no test.
const matchesNothing = "^$"

// skipPattern returns a value for -skip that picks the named tests, and
// whatever the user's own value does.
//
// The testing package goes by the first alternative that matches any part of a
// name, so "T/a/deep" before "T/a" would not skip T/a. Shorter ones go first.
func skipPattern(usersSkip string, names []string) string {
	var alternatives []string
	if usersSkip != "" {
		alternatives = alternativesOf(usersSkip)
	}

	for _, name := range names {
		levels := exactLevels(name)
		isDeeper := func(alternative string) bool { return len(levelsOf(alternative)) > len(levels) }
		position := slices.IndexFunc(alternatives, isDeeper)
		if position < 0 {
			position = len(alternatives)
		}
		alternatives = slices.Insert(alternatives, position, strings.Join(levels, "/"))
	}
	return strings.Join(alternatives, "|")
}

// runPattern returns a value for -run that picks the named tests, and of their
// subtests only those that the user's own value does.
func runPattern(usersRun string, names []string) string {
	var alternatives []string
	for _, name := range names {
		for _, usersAlternative := range alternativesOf(usersRun) {
			if !letsStart(usersAlternative, name) {
				continue
			}
			levels := exactLevels(name)
			if usersLevels := levelsOf(usersAlternative); len(usersLevels) > len(levels) {
				levels = append(levels, usersLevels[len(levels):]...)
			}
			alternatives = append(alternatives, strings.Join(levels, "/"))
		}
	}

	if len(alternatives) == 0 {
		return matchesNothing
	}
	return strings.Join(slices.Compact(alternatives), "|")
}

// exactLevels returns, for each level of a test's name, a regular expression that matches only that.
func exactLevels(name string) []string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + result.TitlePattern(level) + "$"
	}
	return levels
}

// letsStart reports whether a value of -run lets the named test start.
func letsStart(run, name string) bool {
	titles := strings.Split(name, "/")
	for _, alternative := range alternativesOf(run) {
		if levelsMatch(levelsOf(alternative), titles) {
			return true
		}
	}
	return false
}

// levelsMatch reports whether each title of a name matches the expression for its level, as far as both go.
// An expression that does not compile counts as a match, so that go test gets to say what is wrong with it.
func levelsMatch(expressions, titles []string) bool {
	for i := range min(len(expressions), len(titles)) {
		// The testing package turns spaces into underscores, in patterns as in names.
		expression := strings.ReplaceAll(expressions[i], " ", "_")
		matches, err := regexp.MatchString(expression, titles[i])
		if err == nil && !matches {
			return false
		}
	}
	return true
}

func alternativesOf(pattern string) []string { return splitPattern(pattern, '|') }
func levelsOf(alternative string) []string   { return splitPattern(alternative, '/') }

// splitPattern splits a pattern at each separator that is outside brackets and parentheses, and is not escaped.
func splitPattern(pattern string, separator byte) []string {
	var parts []string
	var start, openBrackets, openParentheses int
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			openBrackets++
		case c == ']':
			openBrackets = max(openBrackets-1, 0)
		case openBrackets > 0:
			continue // In a character class, the others stand for themselves.
		case c == '(':
			openParentheses++
		case c == ')':
			openParentheses--
		case c == separator && openParentheses == 0:
			parts = append(parts, pattern[start:i])
			start = i + 1
		}
	}
	return append(parts, pattern[start:])
}
