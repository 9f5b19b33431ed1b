// Package python holds the hooks that sickbay has Python's test runners load.
package python

import (
	"embed"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/hook"
)

//go:embed sickbay_*.py sickbay-1.dist-info
var source embed.FS

// pluginOption names the plugin's entry point, so that it loads even where a project turns off the autoloading of plugins.
//
// A script that resets PYTHONPATH, or "python -I", keeps the option but hides the entry point. pytest then imports a module
// of that name, and will not start if there is none. So the name is that of a harmless module which every Python has.
const pluginOption = "-p tabnanny"

// Pytest loads the plugin as a package that is installed in a folder at the end of Python's path.
var Pytest = hook.Hook{
	Name:      "pytest",
	Style:     result.StylePython,
	Accepts:   accepts,
	Loader:    &hook.Loader{Name: "python", Source: source, Arm: arm},
	Reproduce: reproduce,
	ShardFlags: []runner.ShardFlags{
		{Divide: "--splits", Index: "--group"},                        // pytest-split
		{Divide: "--num-shards", Index: "--shard-id", FromZero: true}, // pytest-shard
		{Divide: "--test-group-count"},                                // pytest-test-groups
		{Divide: "--circleci-parallelize"},                            // pytest-circleci-parallelized
	},
}

// arm makes pytest find the plugin in folder, and load it.
func arm(a *arming.Arming, folder string) error {
	a.Append("PYTHONPATH", folder, arming.PathSeparator)
	a.Prepend("PYTEST_ADDOPTS", pluginOption, " ")
	a.Shim("pytest") // Scripts often replace PYTHONPATH.
	return nil
}

func accepts(command []string) bool {
	return slices.Contains([]string{"pytest", "py.test", "pytest-3"}, runner.Program(command[0]))
}
