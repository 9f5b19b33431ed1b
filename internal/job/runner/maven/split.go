package maven

import (
	"maps"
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
	classes := classesOf(s.executions)
	var topLevel []string
	for _, class := range classes {
		topLevel = append(topLevel, result.Outermost(class.name))
	}

	mine := split.Mine(topLevel)
	s.inOtherShards = map[string]bool{}
	for _, class := range classes {
		if _, isMine := slices.BinarySearch(mine, result.Outermost(class.name)); !isMine {
			s.inOtherShards[class.name] = true
		}
	}

	// Shards make up one suite only if they agree on the classes, and on the settings that pick tests from them.
	var filters []string
	for _, e := range s.executions {
		lines := append([]string{e.settings["groups"], e.settings["excludedGroups"]}, e.filter...)
		filters = append(filters, strings.Join(lines, "\n"))
	}
	return split.Digest(topLevel, filters)
}

// inThisShard returns those of some classes that this shard starts.
func (s *suite) inThisShard(classes []testClass) []testClass {
	return slices.DeleteFunc(slices.Clone(classes), func(class testClass) bool { return s.inOtherShards[class.name] })
}

// otherShardsPatterns returns the patterns for those of some classes that other shards start.
func (s *suite) otherShardsPatterns(classes []testClass) []string {
	neededHere := nestedClassesOf(s.inThisShard(classes))

	var patterns []string
	for _, class := range classes {
		if !s.inOtherShards[class.name] {
			continue
		}
		patterns = append(patterns, classPattern(class.name))

		// A class of this shard may inherit its @Nested classes.
		isInherited := slices.ContainsFunc(neededHere, func(name string) bool { return strings.HasPrefix(name, class.name+"$") })
		if !isInherited {
			patterns = append(patterns, nestedPattern(class.name))
		}
	}
	return patterns
}

// keepToShard drops from the choice the tests that other shards run.
func (c *choice) keepToShard(s *suite) {
	runsHere := map[method]bool{}
	for _, class := range s.inThisShard(classesOf(s.executions)) {
		for _, t := range class.tests {
			runsHere[t.method] = true
		}
	}
	c.tests = slices.DeleteFunc(c.tests, func(r *result.Result) bool { return !runsHere[methodOf(r.Test)] })
	maps.DeleteFunc(c.leftOut, func(m method, _ bool) bool { return !runsHere[m] })
}
