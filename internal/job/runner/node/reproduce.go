package node

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/job/runner/launch"
)

// An arguments function returns those with which a runner makes a trial, given the ones that the user typed.
type arguments func(trial runner.Trial, typed []string) []string

// split returns the words that start a hook's runner, and the arguments that the command or its script gives it.
func split(trial runner.Trial, h hook.Hook) (program, typed []string) {
	plan := launch.Inspect(trial.Repo.Dir, trial.Command)
	i := slices.IndexFunc(plan.Commands, h.Accepts)
	if i >= 0 {
		typed = plan.Commands[i][1:]
	}
	if i < 0 || !plan.Direct {
		return []string{"npx", h.Name}, typed
	}
	return slices.Clone(trial.Command[:len(trial.Command)-len(typed)]), typed
}

func playwrightArguments(trial runner.Trial, typed []string) []string {
	files := each(trial, func(r *result.Result) string { return filePattern(trial, r) })
	// Tags may follow each title. A retry has a fresh worker, and would pass.
	titles := each(trial, func(r *result.Result) string { return regexp.QuoteMeta(r.Path[len(r.Path)-1]) })
	return slices.Concat([]string{"test"}, kept(typed, "-c --config --tsconfig --timeout --browser", "--no-deps --fully-parallel --ignore-snapshots"),
		files, []string{"-g", " " + anyOf(titles) + "( @|$)", "--workers=1", "--retries=0"}, projects(trial, "--project="), seeded(trial, "--shuffle="))
}

func jestArguments(trial runner.Trial, typed []string) []string {
	files := each(trial, func(r *result.Result) string { return filePattern(trial, r) })
	return slices.Concat(kept(typed, "-c --config --rootDir --env --testEnvironment --testTimeout --testSequencer", ""), files,
		[]string{"-i", "-t", namePattern(trial, " ")}, uncached(files), projects(trial, "--selectProjects="), seeded(trial, "--randomize --seed="))
}

func vitestArguments(trial runner.Trial, typed []string) []string {
	files := each(trial, func(r *result.Result) string { return file(trial, r) })
	// Version 4 joins titles with a space alone.
	args := slices.Concat([]string{"run"}, files, kept(typed, "-c --config -r --root --dir --mode --environment --pool --testTimeout", "--no-isolate --globals --dom"),
		[]string{"-t", namePattern(trial, " (> )?")}, uncached(files), projects(trial, "--project="), seeded(trial, "--sequence.shuffle --sequence.seed="))
	if len(files) > 1 {
		args = append(args, "--maxWorkers=1")
	}
	return args
}

// kept returns the typed options that are among those named, which do and do not take a value.
func kept(typed []string, valued, plain string) (options []string) {
	for i, arg := range typed {
		name, _, joined := strings.Cut(arg, "=")
		if takesValue := slices.Contains(strings.Fields(valued), name); takesValue && !joined && i+1 < len(typed) {
			options = append(options, arg, typed[i+1])
		} else if takesValue || slices.Contains(strings.Fields(plain), name) {
			options = append(options, arg)
		}
	}
	return options
}

// each returns a word for each of a trial's tests, without the empty and the repeated ones.
func each(trial runner.Trial, word func(*result.Result) string) (words []string) {
	for _, r := range trial.Only {
		if w := word(r); w != "" && !slices.Contains(words, w) {
			words = append(words, w)
		}
	}
	return words
}

// file returns the path of a test's file from the working directory.
func file(trial runner.Trial, r *result.Result) string {
	path, err := filepath.Rel(trial.Repo.Dir, filepath.Join(trial.Repo.Root, r.Scope))
	if err != nil || !filepath.IsLocal(path) {
		return r.Scope // a runner looks for it anywhere in a path
	}
	return filepath.ToSlash(path)
}

// filePattern leaves dots as they are, as a person would.
func filePattern(trial runner.Trial, r *result.Result) string {
	return strings.ReplaceAll(regexp.QuoteMeta(file(trial, r)), `\.`, ".")
}

func namePattern(trial runner.Trial, between string) string {
	names := each(trial, func(r *result.Result) string {
		return strings.ReplaceAll(regexp.QuoteMeta(strings.Join(r.Path, "\x00")), "\x00", between)
	})
	return "^" + anyOf(names) + "$"
}

func anyOf(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

func projects(trial runner.Trial, option string) []string {
	return each(trial, func(r *result.Result) string {
		if r.Project == "" {
			return ""
		}
		return option + r.Project
	})
}

// uncached keeps several files in their usual order. With a cache, the one that failed last time would go first.
func uncached(files []string) []string {
	if len(files) == 1 {
		return nil
	}
	return []string{"--no-cache"}
}

// seeded returns options that end in the trial's seed, if it has one.
func seeded(trial runner.Trial, options string) []string {
	if trial.Seed == "" {
		return nil
	}
	words := strings.Fields(options)
	words[len(words)-1] += trial.Seed
	return words
}
