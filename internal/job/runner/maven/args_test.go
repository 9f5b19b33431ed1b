package maven

import (
	"strings"
	"testing"
)

func TestArguments(t *testing.T) {
	const check = "org.jacoco:jacoco-maven-plugin:0.8.13:check"
	for _, c := range []struct{ command, unrepeatable, partial string }{
		{"clean install -pl deploy -P ci -fae", "", "-pl deploy -P ci -fae clean verify"},
		{"-T 1C -q test -l out.log -Dtest=A", "", "-Dtest=A test"},
		{"--threads=2 -lout.log -T4 -llr --define a=b verify", "", "-llr --define a=b verify"},
		{"test jacoco:report " + check, "", "test jacoco:report " + check},
		{"clean deploy", "deploy", "clean verify"},
		{"verify site-deploy", "site-deploy", "verify"},
		{"package jib:build", "jib:build", "package"},
		{"clean com.example:test:1:push", "com.example:test:1:push", "clean test"},
		{"-f", "the POM's default goal", "-f test"},
	} {
		a := parseArguments(strings.Fields(c.command))
		if got := a.unrepeatable(); got != c.unrepeatable {
			t.Errorf("%s: cannot repeat %q, want %q", c.command, got, c.unrepeatable)
		}
		got := strings.Join(a.without("-T", "-q").partialBuild(), " ")
		if got != "--batch-mode "+c.partial+" -Djacoco.skip=true" {
			t.Errorf("%s: the partial build is %s", c.command, got)
		}
	}
}

func TestValues(t *testing.T) {
	for _, command := range []string{"-ff -f a -D x=0 -Dx=1=2", "-fa -fn --define x=1=2", "--file=a --define=x=1=2"} {
		if a := parseArguments(strings.Fields(command)); a.value("-f") != "a" || a.property("x") != "1=2" || a.goals != nil {
			t.Errorf("%s: got %+v", command, a)
		}
	}
}
