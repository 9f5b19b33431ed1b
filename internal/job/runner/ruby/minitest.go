package ruby

import (
	"regexp"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
)

// Minitest is the hook that starts at sickbay_minitest.rb.
var Minitest = hook.Hook{
	Name:      "minitest",
	Style:     result.StyleArrow,
	Accepts:   func(command []string) bool { return runner.Program(command[0]) == "minitest" },
	Loader:    loader,
	Reproduce: reproduceInMinitest,
}

// reproduceInMinitest runs one test's file, and chooses the test by name. Minitest has no flag that orders several.
func reproduceInMinitest(trial runner.Trial) []string {
	test := trial.Subject
	if test == nil || len(trial.Only) != 1 {
		return nil
	}
	if test.File == test.Scope {
		return nil // The test is defined outside the repository.
	}

	const position = `(test_\d+_)?` // The name of a spec's method has one.
	pattern := "/^" + regexp.QuoteMeta(test.Scope) + "#" + position + regexp.QuoteMeta(test.Title()) + "$/"
	words := append(bundled(trial.Spec, "ruby"), "-Ilib", "-Itest", typedPath(trial.Spec, test.File), "--name", pattern)
	if trial.Seed != "" {
		words = append(words, "--seed", trial.Seed)
	}
	return words
}
