package node

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
)

// Mocha is the hook that starts at hooks/mocha.cjs.
var Mocha = hook.Hook{
	Name:           "mocha",
	LoadsAllFiles:  true,
	Style:          result.StyleSpace,
	Accepts:        isMocha,
	Loader:         loader,
	Reproduce:      reproduceInMocha,
	CountsFailures: true,
}

func isMocha(command []string) bool {
	return strings.TrimPrefix(packageName(command[0]), "_") == "mocha"
}

// reproduceInMocha keeps all the command's files, since any of them may set the others up, and chooses tests by name.
// Mocha has no flag for their order.
func reproduceInMocha(trial runner.Trial) []string {
	if trial.Seed != "" || needsHook(trial) {
		return nil
	}
	program, typed := splitCommand(trial.Spec, "mocha", isMocha)
	return slices.Concat(program, withoutMochaFilters(typed), []string{"--grep", namePattern(trial, " ")})
}

// withoutMochaFilters returns Mocha's arguments without those that choose tests by name, retry them, or stop early.
func withoutMochaFilters(typed []string) []string {
	var kept []string
	for i := 0; i < len(typed); i++ {
		name, _, joined := strings.Cut(typed[i], "=")
		switch name {
		case "-g", "--grep", "-f", "--fgrep", "--retries":
			if !joined {
				i++ // The next word is its value.
			}
		case "-i", "--invert", "-b", "--bail":
		default:
			kept = append(kept, typed[i])
		}
	}
	return kept
}
