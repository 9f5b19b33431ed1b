package maven

import (
	"strings"
	"testing"
)

func TestArguments(t *testing.T) {
	for _, c := range []struct{ command, unrepeatable, aside string }{
		{"clean install -pl deploy -P ci -fae", "", "-pl deploy -P ci -fae clean verify"},
		{"-T 1C -q test -l out.log -Dtest=A", "", "-Dtest=A test"},
		{"--threads=2 -lout.log -T4 -llr --define a=b verify", "", "-llr --define a=b verify"},
		{"test jacoco:report org.jacoco:jacoco-maven-plugin:0.8.13:check", "", "test jacoco:report org.jacoco:jacoco-maven-plugin:0.8.13:check"},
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
		if got := strings.Join(a.aside("-T", "-q"), " "); got != "--batch-mode "+c.aside+" -Djacoco.skip=true" {
			t.Errorf("%s: runs aside as %s", c.command, got)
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
