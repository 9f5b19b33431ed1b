package node

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/job/runner/launch"
)

// BuiltIn is the hook of node:test, the runner that is built into Node.js.
var BuiltIn = hook.Hook{
	Name:       "node-test",
	Style:      result.StyleArrow,
	Accepts:    startsBuiltIn,
	Loader:     loader,
	ShardFlags: []runner.ShardFlags{{Divide: "--test-shard", Fraction: true}},
	Reproduce:  reproduceBuiltIn,
}

// startsBuiltIn reports whether a command plainly starts node:test. Any other script may start it too.
func startsBuiltIn(command []string) bool {
	program := packageName(command[0])
	return (program == "node" || program == "tsx") && slices.Contains(command, "--test")
}

var builtInOptions = keptOptions{
	withValue: []string{
		"-r", "--require", "--import", "--loader", "-C", "--conditions", "--env-file",
		"--test-isolation", "--test-timeout", "--test-global-setup",
	},
	withoutValue: []string{
		"--enable-source-maps", "--expose-gc", "--test-force-exit",
		"--experimental-strip-types", "--experimental-transform-types", "--experimental-test-module-mocks",
	},
}

// reproduceBuiltIn knows no command for a script that calls run(), since that may do much else for its tests.
func reproduceBuiltIn(trial runner.Trial) []string {
	commands := launch.Inspect(trial.Repo.Dir, trial.Command).Commands
	i := slices.IndexFunc(commands, startsBuiltIn)
	if i < 0 || needsHook(trial) {
		return nil
	}
	args := []string{"node"}
	if packageName(commands[i][0]) == "tsx" {
		args = []string{"npx", "tsx"}
	}
	args = append(args, builtInOptions.among(commands[i][1:])...)

	// Node 20 matches only single titles, and no version runs a subtest unless its parent matches.
	outermostTitles := wordsFor(trial, func(r *result.Result) string { return result.TitlePattern(r.Path[0]) })
	args = append(args, "--test", "--test-concurrency=1", "--test-name-pattern=^"+anyOf(outermostTitles)+"$")
	if trial.Seed != "" {
		args = append(args, "--test-random-seed="+trial.Seed)
	}
	return append(args, wordsFor(trial, func(r *result.Result) string { return pathOf(r, trial.Spec) })...)
}
