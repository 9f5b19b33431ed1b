package python

import (
	"io/fs"
	"os"
	"path"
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

var pytestSyntax = launch.Syntax{
	Accepts: isPytest,
	Paths:   strings.Fields("-c --config-file --rootdir --confcutdir -p --ignore --ignore-glob --deselect --ds --dc"),
	Drop: strings.Fields(`
		-k -m -n -q -v -x --numprocesses --maxprocesses --dist --exitfirst --maxfail
		--lf --last-failed --ff --failed-first --ignore --deselect --randomly- --random-order
		--rerun --force-reruns --only-rerun --fail-on-flaky --splits --group --num-shards --shard-id
		--cov --junit --html --json-report --report-log --alluredir --log-file --durations --store-durations`),
}

// mostRepeatedNames is how often a command may name one test or file, before it is too long to be of use.
const mostRepeatedNames = 3

// reproducePytest names the tests in order, and turns off what would shuffle them or split them up.
// It returns nil if neither pytest nor a plugin that is installed can give the trial's rounds or its random seed.
func reproducePytest(trial runner.Trial) []string {
	words := pytestSyntax.Retype(trial.Repo.Dir, trial.Command)
	if words == nil {
		words = []string{"pytest"}
	}

	settings := addedOptions(trial.Spec)
	order, canSeed := orderOptions(trial, words, settings)
	tests, canRepeat := testArguments(trial)
	if !canSeed || !canRepeat {
		return nil
	}
	words = append(words, order...)
	needsOneProcess := len(trial.Only) > 1 || trial.Rounds > 1
	if needsOneProcess && usesWorkers(settings) {
		words = append(words, "-n0")
	}

	return append(words, tests...)
}

// testArguments returns the arguments that run a trial's tests for its rounds. It reports false if none do.
func testArguments(trial runner.Trial) (arguments []string, ok bool) {
	var names []string
	for _, test := range trial.Only {
		params := test.Params
		if result.Varies(params) {
			params = "" // The set will have another name next time, so all of the function's sets run.
		}
		names = append(names, fileOf(trial.Spec, test)+"::"+strings.Join(test.Path, "::")+params)
	}
	if trial.Rounds <= 1 {
		return names, true
	}
	// No command changes the seed from round to round, and no plugin repeats a doctest.
	if trial.Seeds[triage.RandomSeed] != 0 || len(trial.Only) == 0 || slices.ContainsFunc(trial.Only, isDoctest) {
		return nil, false
	}

	// pytest-repeat passes over the methods of a TestCase, and renames a test that has parameters.
	cannotBeCounted := func(test *result.Result) bool { return test.Params != "" || mayBeOfTestCase(trial.Spec, test) }
	if isInstalled(trial.Spec, "pytest_repeat") && !slices.ContainsFunc(trial.Only, cannotBeCounted) {
		return append([]string{"--count=" + strconv.Itoa(trial.Rounds)}, names...), true
	}

	// pytest runs a test once however often it is named, but it can collect a file again.
	filter := filterFor(trial.Spec, trial.Only[0])
	if len(trial.Only) > 1 || trial.Rounds > mostRepeatedNames || filter == "" {
		return nil, false
	}
	files := slices.Repeat([]string{fileOf(trial.Spec, trial.Only[0])}, trial.Rounds)
	return slices.Concat([]string{"--keep-duplicates"}, files, []string{"-k", filter}), true
}

// fileOf returns the path of a test's file from the working directory.
func fileOf(spec runner.Spec, test *result.Result) string {
	file, _ := filepath.Rel(spec.Repo.Dir, filepath.Join(spec.Repo.Root, test.Scope)) // Both are absolute.
	return filepath.ToSlash(file)
}

// sourceOf returns the text of a test's file, or "" if that cannot be read.
func sourceOf(spec runner.Spec, test *result.Result) string {
	source, _ := os.ReadFile(spec.Repo.Abs(test.Scope))
	return string(source)
}

// filterFor returns the value of -k that picks a test from its file, or "" if there is none.
// That option matches any part of the name of a test, its class or its file, in either case.
func filterFor(spec runner.Spec, test *result.Result) string {
	title := test.Path[len(test.Path)-1]
	names := slices.Concat(test.Path[:len(test.Path)-1], []string{title + test.Params})
	isPlain := regexp.MustCompile(`^[\w.\[\]-]+$`).MatchString(strings.Join(names, ""))
	if !isPlain || strings.Contains(strings.ToLower(test.Scope), strings.ToLower(title)) {
		return ""
	}
	definitions := regexp.MustCompile(`(?im)^\s*(?:async def|def|class) (\w*` + regexp.QuoteMeta(title) + `\w*)`)
	for _, match := range definitions.FindAllStringSubmatch(sourceOf(spec, test), -1) {
		if exclusion := "not " + match[1]; !strings.EqualFold(match[1], title) && !slices.Contains(names, exclusion) {
			names = append(names, exclusion)
		}
	}
	return strings.Join(names, " and ")
}

// mayBeOfTestCase reports whether a test is a method, unless its class plainly has no base.
func mayBeOfTestCase(spec runner.Spec, test *result.Result) bool {
	if len(test.Path) == 1 {
		return false
	}
	class := regexp.QuoteMeta(test.Path[len(test.Path)-2])
	return !regexp.MustCompile(`(?m)^\s*class ` + class + `(\((object)?\))?:`).MatchString(sourceOf(spec, test))
}

// isDoctest knows a doctest by its name, which is that of a file or has the name of its module.
func isDoctest(test *result.Result) bool {
	module := strings.TrimSuffix(path.Base(test.Scope), ".py")
	isOfModule := test.Path[0] == module && !strings.HasPrefix(module, "test")
	return len(test.Path) == 1 && (strings.Contains(test.Path[0], ".") || isOfModule)
}

// isInstalled reports whether a package is in the environment of the command's program, or in one that is at hand.
func isInstalled(spec runner.Spec, name string) bool {
	program := spec.Env.Resolve(spec.Command[0])
	if !filepath.IsAbs(program) {
		program = filepath.Join(spec.Repo.Dir, program)
	}
	environments := []string{filepath.Dir(filepath.Dir(program)), spec.Env.Get("VIRTUAL_ENV")}
	for _, dir := range spec.Repo.Upward() {
		environments = append(environments, filepath.Join(dir, ".venv"))
	}

	for _, environment := range slices.DeleteFunc(environments, func(folder string) bool { return folder == "" }) {
		has := func(name string) bool {
			onUnix, _ := fs.Glob(os.DirFS(environment), "lib/*/site-packages/"+name+"-*-info") // The patterns are valid.
			onWindows, _ := fs.Glob(os.DirFS(environment), "Lib/site-packages/"+name+"-*-info")
			return len(onUnix)+len(onWindows) > 0
		}
		if has(pytestName) {
			return has(name)
		}
	}
	return false
}

// orderOptions returns the options that give pytest-randomly a trial's seed, and keep it from reordering the tests.
// Kept are the words of the user's command that stay, and settings is what addedOptions returns.
// It reports false if the trial has a seed for random numbers, which only that plugin could set, and it does not.
func orderOptions(trial runner.Trial, kept []string, settings string) (options []string, ok bool) {
	const turnOff = "no:randomly"
	turnedOff := strings.Contains(settings, turnOff) ||
		slices.ContainsFunc(kept, func(word string) bool { return strings.HasSuffix(word, turnOff) })
	allOptions := settings + strings.Join(trial.Command, " ")
	hasItsOptions := strings.Contains(allOptions, "--randomly-")
	severalTests := len(trial.Only) > 1

	seed := trial.Seed
	// Unless the plugin is known to be there, the seed of several tests is taken to mean nothing but their order.
	keepsPlugin := hasItsOptions
	if random := trial.Seeds[triage.RandomSeed]; random != 0 {
		reseeds := !turnedOff && !strings.Contains(allOptions, "--randomly-dont-reset-seed")
		if !reseeds || !hasItsOptions && !isInstalled(trial.Spec, "pytest_randomly") {
			return nil, false
		}
		seed = strconv.Itoa(random)
		keepsPlugin = true
	}

	seedMatters := keepsPlugin || !severalTests
	if seed != "" && seedMatters && !turnedOff {
		options = append(options, "--randomly-seed="+seed)
	}
	if severalTests && keepsPlugin {
		options = append(options, "--randomly-dont-reorganize")
	} else if severalTests && !turnedOff {
		options = append(options, "-p", turnOff)
	}
	return options, true
}

// usesWorkers reports whether some settings have pytest-xdist spread the tests over processes.
func usesWorkers(settings string) bool {
	return regexp.MustCompile(`[\s"'=](-n ?(\d|auto|logical|["'])|--numprocesses)`).MatchString(settings)
}

var settingsFiles = []string{"pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}

// addedOptions returns the text of the settings that add to pytest's command line. A space comes before each.
func addedOptions(spec runner.Spec) string {
	addopts := regexp.MustCompile(`(?m)^addopts\b.*(\n[ \t].*)*`)
	found := []string{spec.Env.Get("PYTEST_ADDOPTS")}
	for _, dir := range spec.Repo.Upward() {
		for _, name := range settingsFiles {
			text, _ := os.ReadFile(filepath.Join(dir, name)) // Most of them are not there.
			found = append(found, string(addopts.Find(text)))
		}
	}
	return " " + strings.Join(found, " ")
}
