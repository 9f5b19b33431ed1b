package python

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// reproducePytest names the tests in order, and turns off what would shuffle them or split them up.
func reproducePytest(trial runner.Trial) []string {
	words := pytestSyntax.Retype(trial.Repo.Dir, trial.Command)
	if words == nil {
		words = []string{"pytest"}
	}

	settings := addedOptions(trial.Spec)
	words = append(words, orderOptions(trial, words, settings)...)
	if len(trial.Only) > 1 && usesWorkers(settings) {
		words = append(words, "-n0")
	}

	for _, r := range trial.Only {
		file, _ := filepath.Rel(trial.Repo.Dir, filepath.Join(trial.Repo.Root, r.Scope)) // Both are absolute.
		words = append(words, filepath.ToSlash(file)+"::"+strings.Join(r.Path, "::")+r.Params)
	}
	return words
}

// orderOptions returns the options that give pytest-randomly a trial's seed, and keep it from reordering the tests.
// Kept are the words of the user's command that stay, and settings is what addedOptions returns.
func orderOptions(trial runner.Trial, kept []string, settings string) []string {
	const turnOff = "no:randomly"
	turnedOff := strings.Contains(settings, turnOff) ||
		slices.ContainsFunc(kept, func(word string) bool { return strings.HasSuffix(word, turnOff) })
	// Only its options show that the plugin is there. Without it, a seed means nothing but an order.
	installed := strings.Contains(settings+strings.Join(trial.Command, " "), "--randomly-")
	severalTests := len(trial.Only) > 1

	var options []string
	seedMatters := installed || !severalTests
	if trial.Seed != "" && seedMatters && !turnedOff {
		options = append(options, "--randomly-seed="+trial.Seed)
	}
	if severalTests && installed {
		options = append(options, "--randomly-dont-reorganize")
	} else if severalTests && !turnedOff {
		options = append(options, "-p", turnOff)
	}
	return options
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
