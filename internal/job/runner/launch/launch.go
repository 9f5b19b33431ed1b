// Package launch finds what a command really runs, behind launchers such as
// npx, package scripts, and sh -c.
package launch

import (
	"slices"
	"strings"

	"sickbay/internal/job/runner"
)

// An Invocation is what a command runs, as far as can be told without running it.
type Invocation struct {
	// Commands each start with a program that launches no other.
	Commands [][]string
	// Direct means that the only one is the end of the command itself, so that arguments can be added to it.
	Direct bool
	// Chain is set if a step that fails keeps later ones from running.
	Chain *Chain
}

// A Chain runs steps in turn, and stops at the first that fails.
type Chain struct {
	// Name is the subject of a sentence about the chain.
	Name string
	// FailureCode is what the chain exits with when a step fails.
	FailureCode int
}

// taskRunners are the programs that are chains, each with its FailureCode.
var taskRunners = map[string]int{"make": 2, "gmake": 2, "just": 1, "task": 201, "rake": 1}

var (
	shells          = []string{"sh", "bash", "zsh", "dash", "ksh"}
	packageManagers = []string{"npm", "pnpm", "yarn", "bun"}
)

// maxDepth bounds scripts that call scripts, which may call themselves.
const maxDepth = 8

// Inspect returns what a command that starts in dir runs.
func Inspect(dir string, command []string) Invocation {
	invocation := Invocation{Direct: true}
	invocation.add(dir, command, 0)
	return invocation
}

// add adds the commands that some words run. Depth is how many scripts have led to them.
func (in *Invocation) add(dir string, words []string, depth int) {
	words = withoutLaunchers(words)
	if len(words) == 0 || depth > maxDepth {
		return
	}
	program := runner.Program(words[0])
	if code, isTaskRunner := taskRunners[program]; isTaskRunner {
		in.Chain = &Chain{Name: program, FailureCode: code}
	}

	if slices.Contains(packageManagers, program) && !isBunsRunner(words) {
		in.addPackageCommand(dir, words, depth+1)
		return
	}
	if script, stopsOnError, found := inlineScript(words); found {
		in.addScript(dir, script, stopsOnError, depth+1)
		return
	}
	in.Commands = append(in.Commands, words)
}

// inlineScript returns the script of a command such as "sh -c SCRIPT", and whether the shell is given -e.
func inlineScript(words []string) (script string, stopsOnError, found bool) {
	if !slices.Contains(shells, runner.Program(words[0])) {
		return "", false, false
	}
	for i := 1; i+1 < len(words); i++ {
		stopsOnError = stopsOnError || hasShortOption(words[i], 'e')
		if hasShortOption(words[i], 'c') {
			return words[i+1], stopsOnError, true
		}
	}
	return "", false, false
}

// hasShortOption reports whether a word is a group of one-letter options, such as "-ec", that has a letter.
func hasShortOption(word string, letter rune) bool {
	letters, isOption := strings.CutPrefix(word, "-")
	return isOption && !strings.HasPrefix(letters, "-") && strings.ContainsRune(letters, letter)
}
