package gotest

import (
	"strings"
	"testing"
)

func TestRunPattern(t *testing.T) {
	for _, c := range []struct{ name, usersRun, tests, want string }{
		{"no pattern of the user's", "", "TestA TestB/x.y", `^TestA$|^TestB$/^x\.y$`},
		{"the user's choice of subtests stays", "A/fast", "TestA", `^TestA$/fast`},
		{"a test that the user leaves out", "A", "TestA TestB", `^TestA$`},
		{"two alternatives for one test", "A|Test", "TestA", `^TestA$`},
		{"nothing is left", "A", "TestB", `^$`},
	} {
		if got := runPattern(c.usersRun, strings.Fields(c.tests)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLetsStart(t *testing.T) {
	for _, c := range []struct {
		run, test string
		want      bool
	}{
		{"", "TestA", true},
		{"B|A", "TestA/x", true},
		{"A/deep/deeper", "TestA", true},
		{"A/two words", "TestA/two_words", true},
		{"(", "TestA", true},
		{"A/x", "TestA/y", false},
		{"^A", "TestA", false},
	} {
		if got := letsStart(c.run, c.test); got != c.want {
			t.Errorf("letsStart(%q, %q) = %t", c.run, c.test, got)
		}
	}
}
