package python

import (
	"slices"
	"strconv"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/launch"
)

// launchersOfOneRun are those that time, measure or repeat what they start, or give it something that tests can change.
var launchersOfOneRun = []string{"time", "timeout", "coverage", "hatch", "xvfb-run"}

// canPytestStandBy reports whether a command is one start of pytest, whose forks would be like new starts.
// They all have its hash seed, so that must be one which new starts would have too.
func canPytestStandBy(spec runner.Spec) bool {
	if _, err := strconv.ParseUint(spec.Env.Get("PYTHONHASHSEED"), 10, 32); err != nil {
		return false
	}
	invocation := launch.Inspect(spec.Repo.Dir, spec.Command)
	if !invocation.Direct || len(invocation.Commands) != 1 || !isPytest(invocation.Commands[0]) {
		return false
	}
	launchers := spec.Command[:len(spec.Command)-len(invocation.Commands[0])]
	return !slices.ContainsFunc(launchers, func(word string) bool {
		return slices.Contains(launchersOfOneRun, runner.Program(word))
	})
}
