package ruby

import (
	"regexp"
	"slices"
	"strings"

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

// reproduceInMinitest has Ruby load the tests' files as Rake would, and chooses the tests by name. Only a seed can order them.
func reproduceInMinitest(trial runner.Trial) []string {
	var files, names []string
	for _, r := range trial.Only {
		if r.File == r.Scope {
			return nil // The test is defined outside the repository.
		}
		if file := typedPath(trial.Spec, r.File); !slices.Contains(files, file) {
			files = append(files, file)
		}
		const position = `(test_\d+_)?` // The name of a spec's method has one.
		names = append(names, regexp.QuoteMeta(r.Scope)+"#"+position+regexp.QuoteMeta(r.Title()))
	}
	if len(files) == 0 {
		return nil
	}

	words := append(bundled(trial.Spec, "ruby"), "-Ilib", "-Itest")
	for _, file := range files[1:] {
		words = append(words, "-r./"+file)
	}
	words = append(words, files[0], "--name", "/^("+strings.Join(names, "|")+")$/")
	if trial.Seed != "" {
		words = append(words, "--seed", trial.Seed)
	}
	return words
}
