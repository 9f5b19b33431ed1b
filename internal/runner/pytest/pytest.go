// Package pytest runs pytest with a plugin that mutes quarantined tests.
package pytest

import (
	"context"
	_ "embed"
	"os"
	"slices"
	"strings"

	"sickbay/internal/process"
	"sickbay/internal/result"
	"sickbay/internal/runner"
	"sickbay/internal/runner/hook"
)

//go:embed sickbay_pytest.py
var plugin []byte

const module = "sickbay_pytest"

// Runner runs pytest.
type Runner struct{}

// launchers take a program to run among their arguments.
var launchers = []string{"uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "env", "xvfb-run"}

// Accepts reports whether a command runs pytest: by name, as a module, or behind a launcher.
func (Runner) Accepts(command []string) bool {
	i := slices.IndexFunc(command, func(arg string) bool {
		name := runner.Program(arg)
		return name == "pytest" || name == "py.test" || name == "pytest-3"
	})
	return i == 0 || i > 0 && (command[i-1] == "-m" || slices.Contains(launchers, runner.Program(command[0])))
}

// Execute runs the command as it is. The environment makes pytest load the plugin.
func (Runner) Execute(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	if err := hook.Install(spec, module+".py", plugin, "PYTHONPATH", "PYTEST_ADDOPTS"); err != nil {
		return runner.Execution{}, err
	}
	path := spec.Scratch
	if users := spec.Env.Get("PYTHONPATH"); users != "" {
		path = users + string(os.PathListSeparator) + path
	}
	cmd := spec.Process(spec.Command...)
	cmd.Env = cmd.Env.With(
		hook.Variable+"="+spec.Scratch,
		"PYTHONPATH="+path,
		"PYTEST_ADDOPTS="+strings.TrimSpace("-p "+module+" "+spec.Env.Get("PYTEST_ADDOPTS")))
	code, err := process.Run(ctx, cmd)
	if err != nil {
		return runner.Execution{}, err
	}
	report, err := hook.Read(spec.Scratch, "pytest", result.StylePython)
	return runner.Execution{Part: result.Part{Report: report, ExitCode: &code, Proof: result.Muted}}, err
}
