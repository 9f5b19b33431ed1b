package python

import (
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/launch"
)

var djangoSyntax = launch.Syntax{
	Accepts: isDjangoTest,
	Paths:   strings.Fields("--pythonpath -t --top-level-directory"),
	Drop:    strings.Fields("-k -r -v --reverse --shuffle --parallel --failfast --tag --exclude-tag --verbosity"),
}

// djangoFlags are the options of Django's command that take no value, so that a label may follow them.
var djangoFlags = strings.Fields("-b --buffer --keepdb --noinput --no-input --debug-mode --debug-sql -d --timing")

func isDjangoTest(command []string) bool {
	isDjango := slices.Contains([]string{"manage.py", "django-admin", "django"}, runner.Program(command[0]))
	return isDjango && len(command) > 1 && command[1] == "test"
}

// reproduceUnittest names the tests in order. It knows no command for a project's own script, or for a doctest.
// Nor can a command seed random numbers.
func reproduceUnittest(trial runner.Trial) []string {
	words := unittestCommand(trial)
	if words == nil || trial.Seeds[triage.RandomSeed] != 0 {
		return nil
	}
	// unittest runs a test as often as it is named, but Django runs it once.
	rounds := max(trial.Rounds, 1)
	canRepeat := isUnittest(words[len(words)-1:]) && rounds <= mostRepeatedNames && len(trial.Only) > 0
	if rounds > 1 && !canRepeat {
		return nil
	}
	for _, test := range trial.Only {
		name := dottedName(trial, test)
		if name == "" {
			return nil
		}
		words = append(words, slices.Repeat([]string{name}, rounds)...)
	}
	return words
}

// unittestCommand returns the user's command with none of its tests, or nil if the runner is not in plain sight.
func unittestCommand(trial runner.Trial) []string {
	invocation := launch.Inspect(trial.Repo.Dir, trial.Command)
	if !invocation.Direct || len(invocation.Commands) != 1 {
		return nil
	}
	own := invocation.Commands[0]
	program := slices.Clone(trial.Command[:len(trial.Command)-len(own)+1])
	if isUnittest(own) {
		return program
	}
	if !isDjangoTest(own) {
		return nil
	}

	// The flags are kept apart, so that a label after one is not taken for its value.
	isFlag := func(word string) bool { return slices.Contains(djangoFlags, word) }
	options := djangoSyntax.Retype(trial.Repo.Dir, slices.DeleteFunc(slices.Clone(trial.Command), isFlag))
	flags := slices.DeleteFunc(slices.Clone(own), func(word string) bool { return !isFlag(word) })
	return slices.Concat(program, []string{"test"}, options[len(program):], flags)
}

// dottedName returns the name by which unittest loads a test from the working directory, or "" if it has none.
func dottedName(trial runner.Trial, test *result.Result) string {
	file, _ := filepath.Rel(trial.Repo.Dir, filepath.Join(trial.Repo.Root, test.Scope)) // Both are absolute.
	module, isModule := strings.CutSuffix(filepath.ToSlash(file), ".py")
	isMethod := len(test.Path) > 1
	if !isModule || !isMethod || test.Ordinal > 0 || !filepath.IsLocal(file) {
		return ""
	}
	module = strings.TrimSuffix(module, "/__init__")
	return strings.ReplaceAll(module, "/", ".") + "." + strings.Join(test.Path, ".")
}
