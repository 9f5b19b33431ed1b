// Package python holds the hooks that sickbay has Python's test runners load.
//
// Their folder goes on PYTHONPATH. Every Python then runs the sitecustomize in it, which waits for a runner to be imported,
// or for tox, nox or Hatch, whose commands it keeps armed.
package python

import (
	"embed"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/hook"
)

//go:embed *.py sickbay-1.dist-info
var source embed.FS

// pluginOption names the plugin's entry point, so that it loads even where a project turns off the autoloading of plugins.
//
// A script that resets PYTHONPATH, or "python -I", keeps the option but hides the entry point. pytest then imports a module
// of that name, and will not start if there is none. So the name is that of a harmless module which every Python has.
const pluginOption = "-p tabnanny"

const pytestName = "pytest"

var loader = &hook.Loader{Name: "python", Source: source, Arm: arm}

// Pytest loads a plugin, as a package that is installed in the hooks' folder.
var Pytest = hook.Hook{
	Name:          pytestName,
	LoadsAllFiles: true,
	Style:         result.StylePython,
	Accepts:       isPytest,
	Loader:        loader,
	Reproduce:     reproducePytest,
	CanStandBy:    canPytestStandBy,
	ShardFlags: []runner.ShardFlags{
		{Divide: "--splits", Index: "--group"},                        // pytest-split
		{Divide: "--num-shards", Index: "--shard-id", FromZero: true}, // pytest-shard
		{Divide: "--test-group-count"},                                // pytest-test-groups
		{Divide: "--circleci-parallelize"},                            // pytest-circleci-parallelized
	},
}

// Unittest hooks the suites of Python's own runner, and so the runners that are built on it, such as Django's.
var Unittest = hook.Hook{
	Name:          "unittest",
	LoadsAllFiles: true,
	Style:         result.StylePython,
	Accepts:       isUnittest,
	Loader:        loader,
	Reproduce:     reproduceUnittest,
}

// arm makes Python find the hooks in folder. That comes first, since Python runs only the first sitecustomize on its path.
func arm(a *arming.Arming, folder string) error {
	if needsPlaceholder(a) {
		a.Set("PYTHONPATH", filepath.Join(folder, placeholder))
	}
	a.Prepend("PYTHONPATH", folder, arming.PathSeparator)
	if a.Arms(pytestName) {
		a.Prepend("PYTEST_ADDOPTS", pluginOption, " ")
	}
	shimTools(a, folder)
	return writePlaces(a, folder)
}

// placeholder names the entry that stands for the user's empty PYTHONPATH. sickbay_startup.py takes it out again.
const placeholder = "empty"

var (
	extendsPath = regexp.MustCompile(`\$[{(]?PYTHONPATH(:?-)?[})]?"?:[^-+=]|:"?\$+[{(]?PYTHONPATH(:?-)?([})]|[^\w:+]|$)`)
	// extendsIfSet matches a shell's way to add a separator only to a path that is not empty.
	extendsIfSet = regexp.MustCompile(`\$\{PYTHONPATH:?\+("?:?\$\{?PYTHONPATH\}?)?`)
	asksIfSet    = regexp.MustCompile(`-[nz]\s+"?\$+\{?PYTHONPATH\b`)
)

// needsPlaceholder reports whether a script adds to an empty PYTHONPATH, as in "PYTHONPATH=$PYTHONPATH:src".
// That leaves an empty entry, which Python takes for the working directory, and many projects depend on it.
func needsPlaceholder(a *arming.Arming) bool {
	if a.Env.Get("PYTHONPATH") != "" || !strings.Contains(a.Scripts(), "PYTHONPATH") {
		return false
	}
	if a.IsLeftToScripts("PYTHONPATH") || asksIfSet.MatchString(a.Scripts()) {
		return false
	}
	return extendsPath.MatchString(extendsIfSet.ReplaceAllString(a.Scripts(), ""))
}

func isPytest(command []string) bool {
	return slices.Contains([]string{"pytest", "py.test", "pytest-3"}, runner.Program(command[0]))
}

// isUnittest knows only "python -m unittest". A script such as manage.py may do more than run tests, and may write a report.
func isUnittest(command []string) bool { return command[0] == "unittest" }
