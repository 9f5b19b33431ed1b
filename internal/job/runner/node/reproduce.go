package node

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/launch"
)

// A trialArguments function returns the arguments with which a runner makes a trial, given those that the user typed.
// It returns nil if no arguments can.
type trialArguments func(trial runner.Trial, typed []string) []string

// splitCommand returns the words that start a runner, and the arguments that the command or its script gives it.
func splitCommand(spec runner.Spec, name string, accepts func([]string) bool) (program, typed []string) {
	invocation := launch.Inspect(spec.Repo.Dir, spec.Command)
	i := slices.IndexFunc(invocation.Commands, accepts)
	if i < 0 {
		return []string{"npx", name}, nil
	}
	typed = invocation.Commands[i][1:]
	if !invocation.Direct {
		return []string{"npx", name}, typed
	}
	return slices.Clone(spec.Command[:len(spec.Command)-len(typed)]), typed
}

// needsHook reports whether a trial has rounds, or a seed for Math.random. Most runners have a flag for neither.
func needsHook(trial runner.Trial) bool { return trial.Rounds > 1 || seedsRandom(trial) }

func seedsRandom(trial runner.Trial) bool { return trial.Seeds[triage.RandomSeed] != 0 }

// keptOptions are those of the user's options that may bear on a failure, so that a reproducing command keeps them.
type keptOptions struct {
	withValue, withoutValue []string
}

var (
	playwrightOptions = keptOptions{
		withValue:    []string{"-c", "--config", "--tsconfig", "--timeout", "--browser"},
		withoutValue: []string{"--no-deps", "--fully-parallel", "--ignore-snapshots"},
	}
	jestOptions = keptOptions{
		withValue: []string{"-c", "--config", "--rootDir", "--env", "--testEnvironment", "--testTimeout", "--testSequencer"},
	}
	vitestOptions = keptOptions{
		withValue:    []string{"-c", "--config", "-r", "--root", "--dir", "--mode", "--environment", "--pool", "--testTimeout"},
		withoutValue: []string{"--no-isolate", "--globals", "--dom"},
	}
)

// among returns the options to keep, with their values, of those that were typed.
func (k keptOptions) among(typed []string) []string {
	var kept []string
	for i, arg := range typed {
		name, _, joined := strings.Cut(arg, "=")
		takesValue := slices.Contains(k.withValue, name)
		if takesValue || slices.Contains(k.withoutValue, name) {
			kept = append(kept, arg)
		}
		if takesValue && !joined && i+1 < len(typed) {
			kept = append(kept, typed[i+1])
		}
	}
	return kept
}

func playwrightArguments(trial runner.Trial, typed []string) []string {
	if needsHook(trial) {
		return nil // --repeat-each gives each repeat a process of its own.
	}
	titles := wordsFor(trial, func(r *result.Result) string { return result.TitlePattern(r.Title()) })

	args := []string{"test"}
	args = append(args, playwrightOptions.among(typed)...)
	args = append(args, filePatterns(trial)...)
	args = append(args, "-g", " "+anyOf(titles)+"( @|$)") // Tags may follow each title.
	args = append(args, "--workers=1", "--retries=0")     // A retry has a fresh worker, and would pass.
	args = append(args, projectOptions(trial, "--project=")...)
	if trial.Seed != "" {
		args = append(args, "--shuffle="+trial.Seed)
	}
	return args
}

func jestArguments(trial runner.Trial, typed []string) []string {
	if needsHook(trial) {
		return nil
	}
	files := filePatterns(trial)

	args := jestOptions.among(typed)
	args = append(args, files...)
	args = append(args, "-i", "-t", namePattern(trial, " "))
	args = append(args, usualOrderOptions(files)...)
	args = append(args, projectOptions(trial, "--selectProjects=")...)
	if trial.Seed != "" {
		args = append(args, "--randomize", "--seed="+trial.Seed)
	}
	return args
}

func vitestArguments(trial runner.Trial, typed []string) []string {
	if seedsRandom(trial) || trial.Rounds > 1 && vitestMajor(trial.Repo.Dir) < vitestWithRepeats {
		return nil
	}
	files := wordsFor(trial, func(r *result.Result) string { return pathOf(r, trial.Spec) })

	args := []string{"run"}
	args = append(args, files...)
	args = append(args, vitestOptions.among(typed)...)
	args = append(args, "-t", namePattern(trial, " (> )?")) // Version 4 joins titles with a space alone.
	args = append(args, usualOrderOptions(files)...)
	args = append(args, projectOptions(trial, "--project=")...)
	if trial.Seed != "" {
		args = append(args, "--sequence.shuffle", "--sequence.seed="+trial.Seed)
	}
	if len(files) > 1 {
		args = append(args, "--maxWorkers=1")
	}
	if trial.Rounds > 1 {
		args = append(args, "--retry=0", "--repeats="+strconv.Itoa(trial.Rounds-1))
	}
	return args
}

// vitestWithRepeats is the first major version of Vitest that has the flag --repeats.
const vitestWithRepeats = 5

// vitestMajor returns the major version of the Vitest that Node would find from a folder, or 0 if that is not known.
func vitestMajor(dir string) int {
	manifest, err := os.ReadFile(filepath.Join(dir, "node_modules", "vitest", "package.json"))
	if parent := filepath.Dir(dir); err != nil && parent != dir {
		return vitestMajor(parent)
	}
	var installed struct{ Version string }
	if err := json.Unmarshal(manifest, &installed); err != nil {
		return 0
	}
	major, _, _ := strings.Cut(installed.Version, ".")
	number, _ := strconv.Atoi(major) // What is no number gives 0.
	return number
}

// wordsFor returns a word for each of a trial's tests, without the empty and the repeated ones.
func wordsFor(trial runner.Trial, wordOf func(*result.Result) string) []string {
	var words []string
	for _, r := range trial.Only {
		if word := wordOf(r); word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// pathOf returns the path of a test's file from the working directory.
func pathOf(r *result.Result, spec runner.Spec) string {
	path, err := filepath.Rel(spec.Repo.Dir, filepath.Join(spec.Repo.Root, r.Scope))
	if err != nil || !filepath.IsLocal(path) {
		return r.Scope // A runner looks for it anywhere in a path.
	}
	return filepath.ToSlash(path)
}

// filePatterns returns a regular expression for each of a trial's files. It leaves dots as they are, as a person would.
func filePatterns(trial runner.Trial) []string {
	return wordsFor(trial, func(r *result.Result) string {
		return strings.ReplaceAll(regexp.QuoteMeta(pathOf(r, trial.Spec)), `\.`, ".")
	})
}

// namePattern returns a regular expression for the full names of a trial's tests, given one for what comes between titles.
func namePattern(trial runner.Trial, between string) string {
	names := wordsFor(trial, func(r *result.Result) string {
		var titles []string
		for _, title := range r.Path {
			titles = append(titles, result.TitlePattern(title))
		}
		return strings.Join(titles, between)
	})
	return "^" + anyOf(names) + "$"
}

func anyOf(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

// projectOptions returns an option for each project of a trial's tests.
func projectOptions(trial runner.Trial, option string) []string {
	return wordsFor(trial, func(r *result.Result) string {
		if r.Project == "" {
			return ""
		}
		return option + r.Project
	})
}

// usualOrderOptions keep several files in their usual order. With a cache, the one that failed last time would go first.
func usualOrderOptions(files []string) []string {
	if len(files) == 1 {
		return nil
	}
	return []string{"--no-cache"}
}
