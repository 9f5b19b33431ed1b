package ruby

import (
	"fmt"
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
	Name:          "rspec",
	LoadsAllFiles: true,
	Style:         result.StyleSpace,
	Accepts:       isRSpec,
	Loader:        loader,
	Reproduce:     reproduceInRSpec,
	ShardFlags:    []runner.ShardFlags{{Divide: "--only-group"}}, // parallel_rspec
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
	patches, canPatch := patchesFor(trial)
	if !canPatch {
		return nil
	}
	words := commandWithoutTests(trial.Spec)
	if patches != "" {
		words = withPatches(trial.Spec, words, patches)
	}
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

// patchesFor returns the Ruby for what a trial does and RSpec has no flag for, and reports whether there is any such Ruby.
func patchesFor(trial runner.Trial) (patches string, canPatch bool) {
	seeding, canSeed := seedingOf(trial)
	if seeding != "" {
		patches += "RSpec.configuration.around { |example| " + seeding + "example.run }; "
	}
	if trial.Rounds > 1 {
		const repeat = "RSpec::Core::ExampleGroup.singleton_class.prepend(" +
			"Module.new { def run_examples(*); %d.times.all? { super }; end }); "
		patches += fmt.Sprintf(repeat, trial.Rounds)
	}
	if trial.Seed == "" && isBackwards(trial.Only) {
		patches += "RSpec::Core::Ordering::Identity.prepend(Module.new { def order(items); items.reverse; end }); "
	}
	return patches, canSeed
}

// isBackwards reports whether there are several examples, all of one file, in the opposite of the order of their lines.
func isBackwards(examples []*result.Result) bool {
	for i := 1; i < len(examples); i++ {
		if examples[i].Scope != examples[0].Scope || examples[i].Line >= examples[i-1].Line {
			return false
		}
	}
	return len(examples) > 1
}

// withPatches returns a command of RSpec's with a script in the place of its program. That runs some Ruby, and then RSpec.
func withPatches(spec runner.Spec, command []string, patches string) []string {
	program := slices.IndexFunc(command, func(word string) bool { return runner.Program(word) == "rspec" })
	ruby := slices.Concat(command[:program], []string{"ruby"})
	if isStub := command[program] != "rspec"; isStub {
		ruby = bundled(spec, "ruby")
	}
	script := `require "rspec/core"; ` + patches + "RSpec::Core::Runner.invoke"
	return slices.Concat(ruby, []string{"-e", script, "--"}, command[program+1:])
}

// commandWithoutTests returns the user's own way to start RSpec, or else the usual one.
func commandWithoutTests(spec runner.Spec) []string {
	if words := syntax.Retype(spec.Repo.Dir, spec.Command); words != nil {
		return words
	}
	return bundled(spec, "rspec")
}
