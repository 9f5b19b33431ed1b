package arming

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/job/process"
)

// WithinTestQuestion takes the place of a runner's name in a callback that only asks WithinTest.
const WithinTestQuestion = "within-test"

// WithinTest reports whether a test of Go's or of Surefire's has started this process, since the command was armed.
// Neither sets a marker, and where a script has gone past their shims, nothing has disarmed their tests.
func (a Armed) WithinTest(ctx context.Context) bool {
	for pid, args := range process.Ancestors(ctx) {
		if pid == a.Process {
			return false
		}
		if runsTests(args) {
			return true
		}
	}
	return false
}

// runsTests reports whether a command line is that of a Go test binary, or of a JVM that Surefire has forked.
func runsTests(args []string) bool {
	startsBooter := func(arg string) bool {
		return strings.Contains(arg, "/surefirebooter") || arg == "org.apache.maven.surefire.booter.ForkedBooter"
	}
	return strings.HasSuffix(args[0], ".test") || slices.ContainsFunc(args, startsBooter)
}
