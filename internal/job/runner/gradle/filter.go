package gradle

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/job/runner/maven"
)

// A filter is a task's own choice of tests by name, from its build and from --tests.
type filter struct{ includes, commandIncludes, excludes []pattern }

func filterOf(t task) filter {
	return filter{includes: compile(t.Includes), commandIncludes: compile(t.CommandIncludes), excludes: compile(t.Excludes)}
}

// selects reports whether a test passes the filter. It must fit each list of includes that is not empty.
func (f filter) selects(test maven.Declaration) bool {
	fits := func(p pattern) bool { return p.fits(test) }
	for _, includes := range [][]pattern{f.includes, f.commandIncludes} {
		if len(includes) > 0 && !slices.ContainsFunc(includes, fits) {
			return false
		}
	}
	return !slices.ContainsFunc(f.excludes, fits)
}

// A pattern is one of Gradle's, which names a class or a method, and in which * is any text.
type pattern struct {
	text *regexp.Regexp
	// lacksPackage is true of a pattern that starts with a capital, and so fits a class in any package.
	lacksPackage bool
}

func compile(texts []string) []pattern {
	var patterns []pattern
	for _, text := range texts {
		expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + "$"
		patterns = append(patterns, pattern{text: regexp.MustCompile(expression), lacksPackage: startsWithCapital(text)})
	}
	return patterns
}

// fits reports whether the pattern names a test's method, its class, or a class around that.
func (p pattern) fits(test maven.Declaration) bool {
	class := test.Class
	if p.lacksPackage {
		class = withoutPackage(class)
	}
	return slices.ContainsFunc(classAndEnclosing(class), p.text.MatchString) || p.text.MatchString(class+"."+test.Method)
}

// classAndEnclosing returns the name of a class, and those of the classes that it is declared in.
func classAndEnclosing(class string) []string {
	names := []string{class}
	for i := range len(class) {
		if class[i] == '$' {
			names = append(names, class[:i])
		}
	}
	return names
}

func startsWithCapital(text string) bool { return strings.IndexFunc(text, unicode.IsUpper) == 0 }

func withoutPackage(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }
