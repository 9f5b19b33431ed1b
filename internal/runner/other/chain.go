package other

import (
	"slices"
	"strings"

	"sickbay/internal/runner"
)

// A chain is a command that runs steps in turn, and stops at the first that fails.
type chain struct {
	name        string
	failureCode int // what it exits with when a step fails
}

var taskRunners = map[string]int{"make": 2, "gmake": 2, "just": 1, "task": 201, "rake": 1}

// chainIn returns the chain that a command is, or nil.
func chainIn(command []string) *chain {
	program := runner.Program(command[0])
	if code, ok := taskRunners[program]; ok {
		return &chain{program, code}
	}
	if !slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "cmd", "pwsh"}, program) {
		return nil
	}
	for i, arg := range command[1:] {
		exitsOnError := slices.ContainsFunc(command[1:i+1], func(option string) bool {
			return strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.Contains(option, "e")
		})
		if exitsOnError || strings.Contains(arg, "set -e") {
			arg = strings.NewReplacer(";", "&&", "\n", "&&").Replace(arg)
		}
		if steps(arg) > 1 {
			return &chain{"This shell script", 1}
		}
	}
	return nil
}

// preparations are the steps of a script that cannot be a suite.
var preparations = []string{"cd", "mkdir", "rm", "export", "set", "source", ".", "exit"}

func steps(script string) (count int) {
	for step := range strings.SplitSeq(script, "&&") {
		words := strings.Fields(step)
		if len(words) > 0 && (!slices.Contains(preparations, words[0]) || strings.ContainsAny(step, ";\n")) {
			count++
		}
	}
	return count
}
