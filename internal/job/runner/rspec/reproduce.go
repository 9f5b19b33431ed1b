package rspec

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/launch"
)

var syntax = launch.Syntax{
	Accepts: func(command []string) bool { return runner.Program(command[0]) == "rspec" },
	Paths:   strings.Fields("-r --require -I -O --options --default-path"),
	Drop: strings.Fields(`-e -E --example -t --tag -P --pattern --exclude-pattern --only-failures -n --next-failure
		--order --seed --fail-fast -f --format -o --out -p --profile`),
}

// reproduce names the examples by line, or else by description.
// RSpec keeps the order of files, and a seed's order holds for any part of the suite.
func reproduce(trial runner.Trial) []string {
	words := syntax.Retype(trial.Repo.Dir, trial.Command)
	if words == nil {
		words = []string{"rspec"}
		if _, err := os.Stat(trial.Repo.Abs("Gemfile")); err == nil {
			words = []string{"bundle", "exec", "rspec"}
		}
	}
	if trial.Seed != "" {
		words = append(words, "--seed", trial.Seed)
	} else if len(trial.Only) > 1 {
		words = append(words, "--order", "defined")
	}
	var scopes []string
	lines, whole := map[string]string{}, map[string]bool{}
	for _, r := range trial.Only {
		if !slices.Contains(scopes, r.Scope) {
			scopes = append(scopes, r.Scope)
		}
		lines[r.Scope] += ":" + strconv.Itoa(int(r.Line))
		whole[r.Scope] = whole[r.Scope] || r.Line == 0
	}
	for _, scope := range scopes {
		file, _ := filepath.Rel(trial.Repo.Dir, filepath.Join(trial.Repo.Root, scope)) // both are absolute
		if !whole[scope] {
			file += lines[scope]
		}
		words = append(words, filepath.ToSlash(file))
	}
	for _, r := range trial.Only {
		if whole[r.Scope] {
			words = append(words, "-e", strings.Join(r.Path, " "))
		}
	}
	return words
}
