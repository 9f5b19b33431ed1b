package promisetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// patience is how long a command may take before it counts as hung. Most take about a second.
const patience = 5 * time.Minute

// A Bench runs projects with the runners that scripts/tools has installed.
type Bench struct {
	root    string
	sickbay string
	env     []string
}

// NewBench returns a bench for the repository at root, which tests a sickbay binary. Its projects share caches in a folder.
func NewBench(ctx context.Context, root, sickbay, shared string) (*Bench, error) {
	goCache, err := exec.CommandContext(ctx, "go", "env", "GOCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("finding Go's cache: %w", err)
	}
	// Maven splits its options at spaces, which the repository's path may have.
	mavenRepository := filepath.Join(shared, "m2")
	if err := os.Symlink(filepath.Join(root, ".tools/m2"), mavenRepository); err != nil {
		return nil, err
	}
	var path []string
	for _, folder := range []string{"venv/bin", "nodejs/bin", "node/node_modules/.bin", "bin"} {
		path = append(path, filepath.Join(root, ".tools", folder))
	}
	path = append(path, os.Getenv("PATH"))

	// Little else is passed on, so that neither CI's variables nor a sickbay around these tests changes a verdict.
	env := []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"LANG=C.UTF-8",
		"NO_COLOR=1",
		"GOCACHE=" + strings.TrimSpace(string(goCache)),
		"GOTOOLCHAIN=local",
		"GOGC=400",
		"PYTHONPYCACHEPREFIX=" + filepath.Join(shared, "python"),
		"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"NODE_COMPILE_CACHE=" + filepath.Join(root, ".tools/compiled"),
		"npm_config_update_notifier=false",
		"RUSTUP_HOME=" + RustupHome(),
		"JAVA_HOME=" + os.Getenv("JAVA_HOME"),
		"GRADLE_USER_HOME=" + filepath.Join(root, ".tools/gradle-home"),
		"MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dmaven.repo.local=" + mavenRepository,
	}
	return &Bench{root: root, sickbay: sickbay, env: env}, nil
}

// Lacks returns something that a runner needs and that is not installed, or "".
func (b *Bench) Lacks(runner Runner) string {
	for _, need := range runner.Needs {
		_, err := exec.LookPath(need)
		if strings.Contains(need, "/") {
			_, err = os.Stat(filepath.Join(b.root, need))
		}
		if err != nil {
			return need
		}
	}
	return ""
}

// A Site is a project on disk.
type Site struct {
	bench  *Bench
	layout Layout
	// folder holds the project, and beside it the home, temporary files and cues of its commands.
	folder string
}

// Install writes a project into an empty folder.
func (b *Bench) Install(layout Layout, folder string) (*Site, error) {
	for _, name := range []string{"project", "home", "tmp", "cues"} {
		if err := os.MkdirAll(filepath.Join(folder, name), 0o700); err != nil {
			return nil, err
		}
	}
	for name, text := range layout.Files {
		path := filepath.Join(folder, "project", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	for name, target := range layout.Links {
		if err := os.Symlink(filepath.Join(b.root, target), filepath.Join(folder, "project", name)); err != nil {
			return nil, err
		}
	}
	return &Site{bench: b, layout: layout, folder: folder}, nil
}

// A Run is what one command did.
type Run struct {
	Command  string
	ExitCode int
	Output   string
	// Excused counts the failures that sickbay excused or saw pass on a retry.
	Excused int
}

func (r Run) String() string {
	return fmt.Sprintf("$ %s\n%s\nexit code %d", r.Command, strings.TrimSpace(r.Output), r.ExitCode)
}

// Run runs any command in the project, with some more variables.
func (s *Site) Run(ctx context.Context, variables, command []string) (Run, error) {
	run, _, err := s.run(ctx, variables, command)
	return run, err
}

// RunBare runs the project's own command, in which the flaky tests pass.
func (s *Site) RunBare(ctx context.Context) (Run, error) {
	return s.Run(ctx, nil, s.layout.Command)
}

// RunSickbay runs the command under sickbay. The flaky tests fail, unless the mode is one in which sickbay has nothing to do.
func (s *Site) RunSickbay(ctx context.Context, mode Mode) (Run, error) {
	var cues []string
	if !mode.changesNothing() {
		cues = []string{"CUES=" + filepath.Join(s.folder, "cues")}
	}
	command := slices.Concat([]string{s.bench.sickbay, "run", "--json"}, s.layout.Flags, []string{"--"}, s.layout.Command)
	run, stdout, err := s.run(ctx, cues, command)
	if err != nil || run.ExitCode != 0 {
		return run, err
	}
	var verdict struct {
		Counts struct{ Quarantined, Flaky int }
	}
	if err := json.Unmarshal(stdout, &verdict); err != nil {
		return run, fmt.Errorf("reading the verdict: %w\n%s", err, run)
	}
	run.Excused = verdict.Counts.Quarantined + verdict.Counts.Flaky
	return run, nil
}

// run also returns the command's standard output by itself.
func (s *Site) run(ctx context.Context, variables, command []string) (Run, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	// env looks the program up in the bench's PATH, and not in this process's.
	arguments := slices.Concat(variables, command)
	cmd := exec.CommandContext(ctx, "env", arguments...)
	cmd.Dir = filepath.Join(s.folder, "project")
	cmd.Env = append(slices.Clone(s.bench.env), "HOME="+filepath.Join(s.folder, "home"), "TMPDIR="+filepath.Join(s.folder, "tmp"))
	cmd.WaitDelay = 10 * time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr

	err := cmd.Run()
	run := Run{
		Command:  shellescape.QuoteCommand(arguments),
		ExitCode: cmd.ProcessState.ExitCode(),
		Output:   stderr.String() + stdout.String(),
	}
	if ctx.Err() != nil {
		return run, nil, fmt.Errorf("the command did not end: %w\n%s", ctx.Err(), run)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return run, nil, fmt.Errorf("running %s: %w", run.Command, err)
	}
	return run, stdout.Bytes(), nil
}
