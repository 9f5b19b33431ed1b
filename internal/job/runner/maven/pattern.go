package maven

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A filter is a list of Surefire's patterns, in the form that -Dtest takes. A pattern is "CLASS", "CLASS#METHOD+METHOD"
// or "#METHOD", with globs, or else "%regex[CLASS#METHOD]". A "!" comes before one that excludes.
type filter []string

// parseFilter splits a list of patterns at commas and line ends, and puts a prefix, "" or "!", before each.
func parseFilter(list, prefix string) filter {
	var f filter
	isSeparator := func(c rune) bool { return c == ',' || c == '\n' }
	for field := range strings.FieldsFuncSeq(list, isSeparator) {
		if pattern := strings.TrimSpace(field); pattern != "" {
			f = append(f, prefix+pattern)
		}
	}
	return f
}

func namesMethod(pattern string) bool { return strings.Contains(pattern, "#") }

// allowsClass reports whether the filter lets a class start.
func (f filter) allowsClass(class string) bool { return f.allows(method{class: class}) }

// allows reports whether the filter lets a method run. A method with no name stands for its class.
// A filter with no pattern that includes allows all that it does not exclude.
func (f filter) allows(m method) bool {
	var hasIncludes, isIncluded bool
	for _, pattern := range f {
		excluded, excludes := strings.CutPrefix(pattern, "!")
		if !excludes {
			hasIncludes = true
			isIncluded = isIncluded || matches(pattern, m)
			continue
		}

		// A class still starts if only some of its methods are excluded.
		applies := m.name != "" || !namesMethod(excluded)
		if applies && matches(excluded, m) {
			return false
		}
	}
	return isIncluded || !hasIncludes
}

// matches reports whether a pattern, without any "!", fits a method. For a method with no name, only the class has to fit.
func matches(pattern string, m method) bool {
	if expression, isRegex := strings.CutPrefix(pattern, "%regex["); isRegex {
		classes, methods, _ := strings.Cut(strings.TrimSuffix(expression, "]"), "#")
		return matchesRegex(classes, classFile(m.class)) && (m.name == "" || matchesRegex(methods, m.name))
	}
	classes, methods, _ := strings.Cut(pattern, "#")
	return matchesClassGlob(classes, m.class) && (m.name == "" || matchesMethodGlobs(methods, m.name))
}

// matchesRegex reports whether a regular expression matches all of a text. An empty one matches any.
func matchesRegex(expression, text string) bool {
	if expression == "" {
		return true
	}
	matched, _ := regexp.MatchString("^(?:"+expression+")$", text) // The survey has refused those that do not compile.
	return matched
}

// matchesClassGlob reports whether a glob matches a class, in a package of any depth. An empty one matches any.
func matchesClassGlob(glob, class string) bool {
	for _, ending := range []string{".java", ".class", ".*"} {
		glob = strings.TrimSuffix(glob, ending)
	}
	return glob == "" || doublestar.MatchUnvalidated("**/"+classFile(glob), classFile(class))
}

// matchesMethodGlobs reports whether any of some globs, joined by "+", matches a method's name. None at all matches any.
func matchesMethodGlobs(globs, name string) bool {
	if globs == "" {
		return true
	}
	return slices.ContainsFunc(strings.Split(globs, "+"), func(glob string) bool {
		withoutParameterSet, _, _ := strings.Cut(glob, "[")
		return doublestar.MatchUnvalidated(withoutParameterSet, name)
	})
}

// isReadable reports whether sickbay can apply a pattern. It cannot if that has a
// regular expression that only Java knows, such as one with a lookahead.
func isReadable(pattern string) bool {
	_, expression, _ := strings.Cut(pattern, "%regex[")
	_, err := regexp.Compile(strings.TrimSuffix(expression, "]"))
	return err == nil
}

// The patterns below are regular expressions because a plain name also matches its namesakes in deeper packages.

// classPattern returns a pattern for exactly one class.
func classPattern(class string) string { return "%regex[" + regexp.QuoteMeta(classFile(class)) + "]" }

// nestedPattern returns a pattern for all the classes that are declared in a class.
func nestedPattern(class string) string {
	return "%regex[" + regexp.QuoteMeta(strings.ReplaceAll(class, ".", "/")) + `\$.*]`
}

// methodPattern returns a pattern for exactly one method.
// It covers JUnit 4's parameter sets too, which are part of a method's name there.
func methodPattern(m method) string {
	// Surefire would take these characters for its own syntax, even in a regular expression.
	escaper := strings.NewReplacer(",", `\x2c`, "#", `\x23`, "!", `\x21`)
	name := escaper.Replace(regexp.QuoteMeta(m.name))
	return "%regex[" + regexp.QuoteMeta(classFile(m.class)) + "#" + name + `(\[.*)?]`
}
