package maven

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A filter is a list of Surefire's patterns, in the form that -Dtest takes: "!" comes before one that excludes.
type filter []string

func parseFilter(list, prefix string) (f filter) {
	for pattern := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' || c == '\n' }) {
		if pattern = strings.TrimSpace(pattern); pattern != "" {
			f = append(f, prefix+pattern)
		}
	}
	return f
}

func excludes(pattern string) bool    { return pattern[0] == '!' }
func namesMethod(pattern string) bool { return strings.Contains(pattern, "#") }

// lets reports whether a method passes, or with no name, whether its class does.
func (f filter) lets(m method) bool {
	included := !slices.ContainsFunc(f, func(pattern string) bool { return !excludes(pattern) })
	for _, pattern := range f {
		if !excludes(pattern) {
			included = included || matches(pattern, m)
		} else if (m.name != "" || !namesMethod(pattern)) && matches(pattern[1:], m) {
			return false
		}
	}
	return included
}

func matches(pattern string, m method) bool {
	if expression, ok := strings.CutPrefix(pattern, "%regex["); ok {
		classes, methods, _ := strings.Cut(strings.TrimSuffix(expression, "]"), "#")
		return matchesExpression(classes, classFile(m.class)) && (m.name == "" || matchesExpression(methods, m.name))
	}
	classes, methods, _ := strings.Cut(pattern, "#")
	for _, ending := range []string{".java", ".class", ".*"} {
		classes = strings.TrimSuffix(classes, ending)
	}
	return (classes == "" || doublestar.MatchUnvalidated("**/"+classFile(classes), classFile(m.class))) &&
		(methods == "" || m.name == "" || slices.ContainsFunc(strings.Split(methods, "+"), func(glob string) bool {
			glob, _, _ = strings.Cut(glob, "[") // a parameter set
			return doublestar.MatchUnvalidated(glob, m.name)
		}))
}

func matchesExpression(expression, text string) bool {
	ok, _ := regexp.MatchString("^(?:"+expression+")$", text)
	return ok || expression == ""
}

// readable is false of a regular expression that only Java has, such as a lookahead.
func readable(pattern string) bool {
	_, expression, _ := strings.Cut(pattern, "%regex[")
	_, err := regexp.Compile(strings.TrimSuffix(expression, "]"))
	return err == nil
}

// These are regular expressions because a plain name also matches its namesakes in deeper packages.

func classPattern(class string) string { return "%regex[" + regexp.QuoteMeta(classFile(class)) + "]" }

func nestedPattern(class string) string {
	return "%regex[" + regexp.QuoteMeta(strings.ReplaceAll(class, ".", "/")) + `\$.*]`
}

// methodPattern covers JUnit 4's parameter sets too, which are part of a method's name there.
func methodPattern(m method) string {
	name := strings.NewReplacer(",", `\x2c`, "#", `\x23`, "!", `\x21`).Replace(regexp.QuoteMeta(m.name))
	return "%regex[" + regexp.QuoteMeta(classFile(m.class)) + "#" + name + `(\[.*)?]`
}
