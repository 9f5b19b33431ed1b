package ruby

import (
	"fmt"
	"regexp"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
)

// Minitest is the hook that starts at sickbay_minitest.rb.
var Minitest = hook.Hook{
	Name:          "minitest",
	LoadsAllFiles: true,
	Style:         result.StyleArrow,
	Accepts:       func(command []string) bool { return runner.Program(command[0]) == "minitest" },
	Loader:        loader,
	Reproduce:     reproduceInMinitest,
}

// inOrderScript has Minitest run the tests that the arguments name, in that order. Minitest has no flag for that.
// It is to be given how often each test runs, and a statement that comes before each.
const inOrderScript = `names = ARGV.slice!(0..); ` +
	`Minitest.define_singleton_method(Minitest.respond_to?(:__run) ? :__run : :run_all_suites) { |reporter, _| ` +
	`tests = Minitest::Runnable.runnables.flat_map { |suite| suite.runnable_methods.map { |test| [suite, test] } }; ` +
	`names.each { |name| suite, test = tests.find { |s, t| "#{s}##{t.sub(/\Atest_\d{4,}_/, "")}" == name }; ` +
	`%d.times { %sreporter.record(suite.new(test).run) } } }`

// reproduceInMinitest runs the tests' files, and chooses the tests by name.
func reproduceInMinitest(trial runner.Trial) []string {
	seeding, canSeed := seedingOf(trial)
	// A test that is defined outside the repository has its scope for a file.
	isOutOfReach := func(test *result.Result) bool { return test.File == "" || test.File == test.Scope || test.Ordinal > 0 }
	if !canSeed || len(trial.Only) == 0 || slices.ContainsFunc(trial.Only, isOutOfReach) {
		return nil
	}
	words := append(bundled(trial.Spec, "ruby"), "-Ilib", "-Itest")
	if len(trial.Only) == 1 && trial.Rounds <= 1 && seeding == "" {
		return append(words, argumentsForOne(trial)...)
	}

	var names []string
	for _, test := range trial.Only {
		if option := "-r./" + typedPath(trial.Spec, test.File); !slices.Contains(words, option) {
			words = append(words, option)
		}
		names = append(names, test.Scope+"#"+test.Title())
	}
	script := fmt.Sprintf(inOrderScript, max(trial.Rounds, 1), seeding)
	return slices.Concat(words, []string{"-e", script, "--"}, names)
}

// argumentsForOne returns the arguments for Ruby that run a trial's only test.
func argumentsForOne(trial runner.Trial) []string {
	const position = `(test_\d+_)?` // The name of a spec's method has one.
	test := trial.Only[0]
	pattern := "/^" + regexp.QuoteMeta(test.Scope) + "#" + position + result.TitlePattern(test.Title()) + "$/"
	arguments := []string{typedPath(trial.Spec, test.File), "--name", pattern}
	if trial.Seed != "" {
		arguments = append(arguments, "--seed", trial.Seed)
	}
	return arguments
}
