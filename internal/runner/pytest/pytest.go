// Package pytest holds the plugin that sickbay has pytest load.
package pytest

import (
	"embed"
	"os"
	"slices"
	"strings"

	"sickbay/internal/process"
	"sickbay/internal/result"
	"sickbay/internal/runner"
	"sickbay/internal/runner/hook"
)

//go:embed sickbay_pytest.py sickbay_pytest_split.py sickbay_pytest_trial.py
var source embed.FS

// Hook loads the plugin by name, from a folder at the end of Python's path.
var Hook = hook.Hook{
	Name: "pytest", Style: result.StylePython, Source: source,
	Accepts: accepts, Reproduce: reproduce,
	Load: func(folder string, env process.Env) []string {
		if users := env.Get("PYTHONPATH"); users != "" {
			folder = users + string(os.PathListSeparator) + folder
		}
		return []string{"PYTHONPATH=" + folder, "PYTEST_ADDOPTS=" + strings.TrimSpace("-p sickbay_pytest "+env.Get("PYTEST_ADDOPTS"))}
	},
}

func accepts(command []string) bool {
	return slices.Contains([]string{"pytest", "py.test", "pytest-3"}, runner.Program(command[0]))
}
