package ruby

import (
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/job/runner/launch"
)

// RSpec is the hook that starts at sickbay_rspec.rb.
var RSpec = hook.Hook{
	Name:       "rspec",
	Style:      result.StyleSpace,
	Accepts:    isRSpec,
	Loader:     loader,
	Reproduce:  reproduceInRSpec,
	ShardFlags: []runner.ShardFlags{{Divide: "--only-group"}}, // parallel_rspec
}

func isRSpec(command []string) bool {
	return slices.Contains([]string{"rspec", "parallel_rspec"}, runner.Program(command[0]))
}

var syntax = launch.Syntax{
	Accepts: func(command []string) bool { return runner.Program(command[0]) == "rspec" },
	Paths:   strings.Fields("-r --require -I -O --options --default-path"),
	Drop: strings.Fields(`-e -E --example -t --tag -P --pattern --exclude-pattern --only-failures -n --next-failure
		--order --seed --fail-fast -f --format -o --out -p --profile`),
}

// reproduceInRSpec names the examples by line, or else by description.
// RSpec keeps the order of files, and a seed's order holds for any part of the suite.
func reproduceInRSpec(trial runner.Trial) []string {
	words := commandWithoutTests(trial.Spec)
	if trial.Seed != "" {
		words = append(words, "--seed", trial.Seed)
	} else if len(trial.Only) > 1 {
		words = append(words, "--order", "defined")
	}

	var scopes []string
	lines := map[string]string{} // These are as they follow a file's name: ":3:17".
	lacksLine := map[string]bool{}
	for _, r := range trial.Only {
		if !slices.Contains(scopes, r.Scope) {
			scopes = append(scopes, r.Scope)
		}
		lines[r.Scope] += ":" + strconv.Itoa(int(r.Line))
		lacksLine[r.Scope] = lacksLine[r.Scope] || r.Line == 0
	}

	for _, scope := range scopes {
		file := typedPath(trial.Spec, scope)
		if !lacksLine[scope] {
			file += lines[scope]
		}
		words = append(words, file)
	}
	for _, r := range trial.Only {
		if lacksLine[r.Scope] {
			words = append(words, "-e", strings.Join(r.Path, " "))
		}
	}
	return words
}

// commandWithoutTests returns the user's own way to start RSpec, or else the usual one.
func commandWithoutTests(spec runner.Spec) []string {
	if words := syntax.Retype(spec.Repo.Dir, spec.Command); words != nil {
		return words
	}
	return bundled(spec, "rspec")
}
