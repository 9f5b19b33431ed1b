package rule

import (
	"iter"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A runner's formats join one test's titles differently, so a full name may use any separator of the test's style.
var (
	// proseSeparators may join titles that are written as prose, as in JavaScript.
	proseSeparators = []string{" › ", " > ", " "}
	// scopeSeparators may stand between the scope and the first title, in any style.
	scopeSeparators = []string{"::", ".", "#", " › ", " > ", " "}
)

// separatorEnds holds the last byte of every separator.
const separatorEnds = " .#:/"

// isNameOf reports whether a name is exactly a test's last title, or its full name with or without its scope.
// In each case the name must end in the test's parameters.
func isNameOf(name string, test result.Test) bool {
	name, hasParams := strings.CutSuffix(name, test.Params)
	if !hasParams {
		return false
	}
	if name == test.Title() {
		return true
	}

	separators := proseSeparators
	if test.Style == result.StyleGo || test.Style == result.StylePython {
		separators = []string{test.Style.Separator()}
	}
	for _, separator := range separators {
		prefix, hasTitles := strings.CutSuffix(name, strings.Join(test.Path, separator))
		if hasTitles && (prefix == "" || isScopePrefix(prefix, test.Scope)) {
			return true
		}
	}
	return false
}

// isScopePrefix reports whether the start of a name is a scope followed by a separator.
func isScopePrefix(prefix, scope string) bool {
	separator, hasScope := strings.CutPrefix(prefix, scope)
	return scope != "" && hasScope && slices.Contains(scopeSeparators, separator)
}

// possibleLastTitles yields a name, and each end of it that follows a separator.
// If the name is a test's, one of those is the test's last title with its parameters.
func possibleLastTitles(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			mayStartTitle := i == 0 || strings.IndexByte(separatorEnds, name[i-1]) >= 0
			if mayStartTitle && !yield(name[i:]) {
				return
			}
		}
	}
}
