package python

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/report/scan"
)

// A project is some files on which a real runner makes trials.
type project struct {
	t      *testing.T
	spec   runner.Spec
	runner *hook.Runner
}

// installed returns the folder of a virtual environment of scripts/tools. Without it the test is skipped, except in CI.
func installed(t *testing.T, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short starts no runner")
	}
	folder, err := filepath.Abs(filepath.Join("..", "..", "..", "..", ".tools", name))
	check(t, err)
	if _, err := exec.LookPath(filepath.Join(folder, "bin", "pytest")); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("pytest is missing; see scripts/tools")
	}
	return folder
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folderWith returns a new folder that has some files.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	writeFiles(t, folder, files)
	return folder
}

func writeFiles(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func newProject(t *testing.T, files map[string]string, command ...string) *project {
	t.Helper()
	root := folderWith(t, files)
	p := &project{
		t:      t,
		runner: &hook.Runner{Hooks: []hook.Hook{Pytest, Unittest}},
		spec: runner.Spec{
			Command: command,
			Repo:    checkout.Repo{Dir: root, Root: root},
			Env:     process.Env{"PATH=" + os.Getenv("PATH"), "PYTHONHASHSEED=1", "TMPDIR=" + t.TempDir()},
			Lasting: t.TempDir(),
		},
	}
	t.Cleanup(func() { check(t, p.runner.Close()) })
	return p
}

// try makes a trial of some tests, each named as FILE::NAME, or else of all. It returns what the runner printed too.
func (p *project) try(ctx context.Context, names ...string) (runner.TrialResult, string) {
	p.t.Helper()
	return p.tryWith(ctx, runner.Trial{}, names...)
}

// tryWith is like try, for a trial that has other settings too.
func (p *project) tryWith(ctx context.Context, trial runner.Trial, names ...string) (runner.TrialResult, string) {
	p.t.Helper()
	var output scan.SharedText
	trial.Spec = p.spec
	trial.Scratch = p.t.TempDir()
	trial.Stdout = &output
	trial.Stderr = &output
	for _, name := range names {
		parts := strings.Split(name, "::")
		trial.Only = append(trial.Only, &result.Result{Test: result.Test{Scope: parts[0], Path: parts[1:]}})
	}
	shown, err := p.runner.Try(ctx, trial)
	check(p.t, err)
	return shown, output.String()
}

// passes makes a trial in which every test must run and pass, and returns what the runner printed.
func (p *project) passes(names ...string) string {
	p.t.Helper()
	shown, output := p.try(p.t.Context(), names...)
	if len(shown.Results) < max(len(names), 1) || len(shown.Errors)+len(shown.Unrecorded) > 0 {
		p.t.Fatalf("got %d results and the errors %v %v\n%s", len(shown.Results), shown.Errors, shown.Unrecorded, output)
	}
	for _, r := range shown.Results {
		if r.Outcome != result.Passed {
			p.t.Fatalf("%s did not pass: %v\n%s", r.Name(), r.Attempts, output)
		}
	}
	return output
}
