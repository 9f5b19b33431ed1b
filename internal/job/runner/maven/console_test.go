package maven

import (
	"strings"
	"testing"
)

func TestConsole(t *testing.T) {
	const (
		tests = "[ERROR] Failed to execute goal g:maven-surefire-plugin:3:test (default-test) on project b: \n" +
			"[ERROR] See /b/target/surefire-reports for the individual test results.\n"
		check = "[\x1b[1;31mERROR\x1b[m] Failed to execute goal \x1b[32mg:jacoco:1:check\x1b[m (x) " +
			"on project \x1b[36ma\x1b[m: Not met\r\n"
		seeds = "[INFO] --- surefire:3:test (t) @ a ---\n" +
			"[INFO] To reproduce ordering use flag -Dsurefire.runOrder.random.seed=1\n" +
			"[INFO] --- surefire:3:test (t) @ b ---\n" +
			"[INFO] To reproduce ordering use flag -Dsurefire.runOrder.random.seed=2\n"
	)
	for name, c := range map[string]struct{ output, errors, seed string }{
		"failed tests":          {seeds + tests, "", "2"},
		"a pass":                {seeds, "", "1"},
		"another module's goal": {check + tests, "a g:jacoco:1:check failed", ""},
		"a missing dependency":  {"[ERROR] Failed to execute goal on project c: Could not resolve\n", "c the build failed", ""},
		"a test's own build":    {check + "[INFO] BUILD SUCCESS\n", "", ""},
		"the invoker's build":   {"[INFO] [ERROR] There was a timeout in the fork\n[INFO] " + check, "", ""},
		"a timeout": {
			tests + "[ERROR] There was a timeout in the fork\n",
			" a JVM that ran tests ended early, so some have no result", "",
		},
	} {
		var log console
		w := &lineWriter{each: log.read}
		for i := range len(c.output) {
			_, _ = w.Write([]byte{c.output[i]})
		}
		var errors []string
		for _, e := range log.errors() {
			errors = append(errors, e.Scope+" "+e.Message)
		}
		if got := strings.Join(errors, "; "); got != c.errors || log.seed() != c.seed {
			t.Errorf("%s: got %q and seed %q", name, got, log.seed())
		}
	}
}
