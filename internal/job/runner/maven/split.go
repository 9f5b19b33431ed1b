package maven

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
)

// divide keeps the suite to one shard's classes, and returns the digest of that split.
//
// The others are excluded, rather than these included, so that a class
// which the survey cannot see runs in every shard, and not in none.
func (s *suite) divide(split shard.Split) string {
	var units []string
	for _, c := range classesOf(s.executions) {
		units = append(units, result.Outermost(c.name))
	}
	mine := split.Mine(units)
	s.elsewhere = map[string]bool{}
	for _, c := range classesOf(s.executions) {
		if _, found := slices.BinarySearch(mine, result.Outermost(c.name)); !found {
			s.elsewhere[c.name] = true
		}
	}
	var filters []string
	for _, e := range s.executions {
		filters = append(filters, strings.Join(append([]string{e.settings["groups"], e.settings["excludedGroups"]}, e.filter...), "\n"))
	}
	return split.Digest(units, filters)
}

// share returns the classes that this shard starts, and the patterns that exclude the rest.
func (s *suite) share(classes []testClass) (mine []testClass, patterns []string) {
	mine = slices.DeleteFunc(slices.Clone(classes), func(c testClass) bool { return s.elsewhere[c.name] })
	inner := nested(mine)
	for _, c := range classes {
		if !s.elsewhere[c.name] {
			continue
		}
		patterns = append(patterns, classPattern(c.name))
		// A class of this shard may inherit its @Nested classes.
		if !slices.ContainsFunc(inner, func(name string) bool { return strings.HasPrefix(name, c.name+"$") }) {
			patterns = append(patterns, nestedPattern(c.name))
		}
	}
	return mine, patterns
}

// within returns the choice among the tests of a suite's own shard.
func (c choice) within(s *suite) choice {
	mine, _ := s.share(classesOf(s.executions))
	runs := map[method]bool{}
	for _, class := range mine {
		for _, t := range class.tests {
			runs[t.method] = true
		}
	}
	c.tests = slices.DeleteFunc(c.tests, func(r *result.Result) bool { return !runs[methodOf(r.Test)] })
	for m := range c.left {
		if !runs[m] {
			delete(c.left, m)
		}
	}
	return c
}
