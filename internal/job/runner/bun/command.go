package bun

import (
	"slices"
	"strings"

	"sickbay/internal/job/runner"
)

// These are groups of Bun's flags that do one kind of thing.
var (
	patternFlags  = []string{"-t", "--test-name-pattern", "--grep"}
	reportFlags   = []string{"--reporter", "--reporter-outfile", "-u", "--update-snapshots", "--update-timings"}
	coverageFlags = []string{"--coverage", "--coverage-reporter", "--coverage-dir"}
	shuffleFlags  = []string{"--randomize", "--seed"}
	repeatFlags   = []string{"--retry", "--rerun-each"}
)

// valueFlags may have their value in the next word. Bun takes that of any other only after "=".
var valueFlags = slices.Concat(patternFlags, strings.Fields(`
	--timeout --rerun-each --retry --seed --coverage-reporter --coverage-dir --reporter --reporter-outfile
	--reporter-junit-suites --max-concurrency --path-ignore-patterns --parallel-delay --files-from --shard --timings
	--environment --globals -r --preload --require --import --conditions -d --define --drop --feature -l --loader
	--env-file --cwd --tsconfig-override --main-fields --extension-order --install --port --unhandled-rejections
	--console-depth --title --user-agent --jsx-factory --jsx-fragment --jsx-import-source --jsx-runtime`))

// A command is one of "bun test". Its methods return changed copies.
type command struct {
	program string
	// arguments are in the order in which they were typed.
	arguments []argument
	// afterDashes are the filters that follow "--".
	afterDashes []string
}

// An argument is a flag with its value, or a filter for files, which has no name.
type argument struct {
	name, value string
	words       []string
}

// parseCommand reads a command, and reports whether it is "bun test".
// Bun takes the first word that is no flag for the subcommand.
func parseCommand(words []string) (command, bool) {
	if program, _, _ := strings.Cut(runner.Program(words[0]), "@"); program != Name {
		return command{}, false
	}
	rest := words[1:]
	subcommand := slices.IndexFunc(rest, func(word string) bool { return !strings.HasPrefix(word, "-") })
	if subcommand < 0 || rest[subcommand] != "test" {
		return command{}, false
	}
	for _, early := range rest[:subcommand] {
		if slices.Contains(valueFlags, early) || slices.Contains([]string{"-e", "--eval", "-p", "--print"}, early) {
			return command{}, false // The word is that flag's value.
		}
		if strings.HasPrefix(early, "--filter") || strings.HasPrefix(early, "-F") || early == "--workspaces" {
			return command{}, false // The word names the workspaces' script.
		}
	}

	parsed := command{program: words[0]}
	rest = slices.Concat(rest[:subcommand], rest[subcommand+1:])
	if dashes := slices.Index(rest, "--"); dashes >= 0 {
		parsed.afterDashes = rest[dashes+1:]
		rest = rest[:dashes]
	}
	return parsed.with(rest...), true
}

// with adds arguments. Of two flags with one name, Bun goes by the later.
func (c command) with(words ...string) command {
	c.arguments = slices.Clone(c.arguments)
	for len(words) > 0 {
		next := argument{words: words[:1]}
		if strings.HasPrefix(words[0], "-") {
			next.name, next.value, _ = strings.Cut(words[0], "=")
		}
		if slices.Contains(valueFlags, words[0]) && len(words) > 1 {
			next.value = words[1]
			next.words = words[:2]
		}
		c.arguments = append(c.arguments, next)
		words = words[len(next.words):]
	}
	return c
}

func (c command) without(names ...string) command {
	c.arguments = slices.DeleteFunc(slices.Clone(c.arguments), func(a argument) bool { return slices.Contains(names, a.name) })
	return c
}

// withFiles puts some paths in the place of all that chose the command's files.
func (c command) withFiles(paths []string) command {
	c.afterDashes = nil
	return c.without("", "--files-from", "--changed", "--shard").with(paths...)
}

func (c command) has(names ...string) bool {
	return slices.ContainsFunc(c.arguments, func(a argument) bool { return slices.Contains(names, a.name) })
}

// value returns that of the last flag which has one of some names, or "".
func (c command) value(names ...string) string {
	for _, a := range slices.Backward(c.arguments) {
		if slices.Contains(names, a.name) {
			return a.value
		}
	}
	return ""
}

func (c command) words() []string {
	words := []string{c.program, "test"}
	for _, a := range c.arguments {
		words = append(words, a.words...)
	}
	if len(c.afterDashes) > 0 {
		words = append(append(words, "--"), c.afterDashes...)
	}
	return words
}
