package pytest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/launch"
)

var syntax = launch.Syntax{
	Accepts: accepts,
	Paths:   strings.Fields("-c --config-file --rootdir --confcutdir -p --ignore --ignore-glob --deselect --ds --dc"),
	Drop: strings.Fields(`-k -m -n -q -v -x --numprocesses --maxprocesses --dist --exitfirst --maxfail --lf --last-failed --ff --failed-first
		--ignore --deselect --randomly- --random-order --rerun --force-reruns --only-rerun --fail-on-flaky --splits --group --num-shards --shard-id
		--cov --junit --html --json-report --report-log --alluredir --log-file --durations --store-durations`),
}

// reproduce names the tests in order, and turns off what would shuffle them or split them up.
func reproduce(trial runner.Trial) []string {
	words := syntax.Retype(trial.Repo.Dir, trial.Command)
	if words == nil {
		words = []string{"pytest"}
	}
	settings, several := addedOptions(trial), len(trial.Only) > 1
	// Only these show that pytest-randomly is there. Without it, a seed means nothing but an order.
	off := slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "no:randomly") }) || strings.Contains(settings, "no:randomly")
	randomly := strings.Contains(settings+strings.Join(trial.Command, " "), "--randomly-")
	if trial.Seed != "" && !off && (randomly || !several) {
		words = append(words, "--randomly-seed="+trial.Seed)
	}
	if several && randomly {
		words = append(words, "--randomly-dont-reorganize")
	} else if several && !off {
		words = append(words, "-p", "no:randomly")
	}
	if parallel, _ := regexp.MatchString(`[\s"'=](-n ?(\d|auto|logical|["'])|--numprocesses)`, settings); parallel && several {
		words = append(words, "-n0")
	}
	for _, r := range trial.Only {
		file, _ := filepath.Rel(trial.Repo.Dir, filepath.Join(trial.Repo.Root, r.Scope)) // both are absolute
		words = append(words, filepath.ToSlash(file)+"::"+strings.Join(r.Path, "::")+r.Params)
	}
	return words
}

// addedOptions returns the text of the settings that add to pytest's command line.
func addedOptions(trial runner.Trial) string {
	found := []string{"", trial.Env.Get("PYTEST_ADDOPTS")}
	addopts := regexp.MustCompile(`(?m)^addopts\b.*(\n[ \t].*)*`)
	for _, dir := range trial.Repo.Upward() {
		for _, name := range []string{"pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"} {
			text, _ := os.ReadFile(filepath.Join(dir, name)) // if there is one
			found = append(found, string(addopts.Find(text)))
		}
	}
	return strings.Join(found, " ")
}
