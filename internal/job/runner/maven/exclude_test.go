package maven

import (
	"strings"
	"testing"

	"sickbay/internal/core/shard"
)

func TestFilter(t *testing.T) {
	m := method{"shop.CartTest", "total"}
	for list, want := range map[string]bool{
		"CartTest": true, "shop.CartTest": true, "**/*Test.java": true, "shop/*": true,
		"shop.*Test#to*+add": true, "#total": true,
		"!StockTest": true, "%regex[.*Cart.*#t.*]": true, "CartTest#total[*]": true,
		"Cart": false, "other.CartTest": false, "CartTest#add": false,
		"*Test, !Cart*": false, "!CartTest#total": false, "%regex[Cart.*]": false,
	} {
		if got := parseFilter(list, "").allows(m); got != want {
			t.Errorf("%s: got %v", list, got)
		}
	}
}

// surveyed returns a suite with an execution of Surefire for each list of settings. Each starts classes A and B.
func surveyed(version string, isSuite bool, executions ...string) *suite {
	var debug debugReader
	for _, settings := range executions {
		goal := "org.apache.maven.plugins:maven-surefire-plugin:" + version + ":test:default-test"
		debug.read("[DEBUG] Configuring mojo execution '" + goal + "' with basic configurator -->")
		debug.read("[DEBUG]   (s) " + settings)
		e := debug.current
		debug.read("[DEBUG] -- end configuration --")
		e.filter = e.readFilter()
		e.classes = []testClass{
			{name: "A", tests: []test{{method: method{"A", "x"}}, {method: method{"A$In", "y"}}}},
			{name: "B", tests: []test{{method: method{"B", "z"}}}, isSuite: isSuite},
		}
	}
	return &suite{executions: debug.executions}
}

func TestExclude(t *testing.T) {
	const (
		x, inner   = `%regex[A\.class#x(\[.*)?]`, `%regex[A\$In\.class]`
		mayBeEmpty = "-Dsurefire.failIfNoSpecifiedTests=false "
	)
	for name, c := range map[string]struct {
		suite    *suite
		narrowed bool
		want     string
	}{
		"a file adds to any patterns": {surveyed("3.6.1", false, "excludes = [C]", "includes = []"), false, x},
		"a file drops whole classes": {
			surveyed("3.6.1", false, ""), true,
			x + ` %regex[B\.class] %regex[B\$.*]-DfailIfNoTests=false`,
		},
		"an old version": {
			surveyed("3.0.0-M5", false, ""), false,
			mayBeEmpty + "-Dtest=" + surefire.defaultIncludes + "," + inner + ",!" + x,
		},
		"an old version, narrowed": {
			surveyed("2.22.2", false, ""), true,
			"-DfailIfNoTests=false " + mayBeEmpty + `-Dtest=%regex[none\.class],%regex[A\.class],` + inner + ",!" + x,
		},
		"includes that would drop a nested class": {
			surveyed("3.6.1", false, "includes = [A, B]"), false,
			mayBeEmpty + "-Dtest=A,B," + inner + ",!" + x,
		},
		"the user's classes": {
			surveyed("3.6.1", false, "test = A,B", "test = A,B"), false,
			"-Dtest=A,B," + inner + ",!" + x,
		},
		"the user's methods":   {surveyed("3.6.1", false, "test = A#x"), false, mayBeEmpty + "-Dtest=A#x,!" + x},
		"patterns that differ": {surveyed("2.22.2", false, "", "excludes = [C]"), false, "refused"},
		"a suite class":        {surveyed("2.22.2", true, ""), false, "refused"},
	} {
		left := map[method]bool{{"A", "x"}: true, {"B", "z"}: c.narrowed, {"Elsewhere", "x"}: true}
		if !c.narrowed {
			delete(left, method{"B", "z"})
		}
		exclusion, err := c.suite.exclude(surefire, left, c.narrowed)
		got := strings.Join(exclusion.file, " ") + strings.Join(exclusion.flags, " ")
		if err != nil {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestExcludeOtherShards(t *testing.T) {
	const (
		b          = `%regex[B\.class] %regex[B\$.*]`
		byProperty = `-Dtest=A,B,!%regex[B\.class],!%regex[B\$.*]`
	)
	for want, s := range map[string]*suite{
		b + "-DfailIfNoTests=false": surveyed("3.6.1", false, ""),
		"-DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false " + byProperty: surveyed("3.6.1", false, "test = A,B"),
	} {
		s.divide(shard.Split{Plan: shard.Blank(2), Index: 1})
		exclusion, err := s.exclude(surefire, nil, false)
		if got := strings.Join(exclusion.file, " ") + strings.Join(exclusion.flags, " "); got != want || err != nil {
			t.Errorf("%v:\n got %s\nwant %s", err, got, want)
		}
	}
}
