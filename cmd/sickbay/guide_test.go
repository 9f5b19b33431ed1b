//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var updateGuides = flag.Bool("update-guides", false, "write what each command of a guide printed into the guide")

const (
	// guidePort is the port that a guide's server listens on. The player swaps it for a free one.
	guidePort = "7425"

	// guideTimeout ends a guide that hangs, with room for a busy machine.
	guideTimeout = 5 * time.Minute

	// commandDivider is printed before each command, so that the shell's output can be cut into one piece for each.
	commandDivider = "--- the next command ---\n"
)

// TestGuides plays each page of docs/guides in one shell, against the built binary. Every command in a console
// block must succeed, and print exactly the lines that follow it. docs/internals/guides.md gives the rules.
func TestGuides(t *testing.T) {
	if testing.Short() {
		t.Skip("the guides run go test and a server")
	}
	t.Parallel()

	paths, err := filepath.Glob("../../docs/guides/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no guides: %v", err)
	}

	env := guideEnvironment(t)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".md"), func(t *testing.T) {
			t.Parallel()
			checkGuide(t, path, env)
		})
	}
}

// checkGuide plays one page, and reports each command whose output the page gets wrong.
func checkGuide(t *testing.T, path string, env []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page, err := parseGuide(string(text))
	if err != nil {
		t.Fatal(err)
	}

	outputs := playGuide(t, page, env)
	for i, step := range page.steps {
		if sameOutput(step.output, outputs[i]) {
			continue
		}
		if *updateGuides {
			page.steps[i].output = outputs[i]
			continue
		}
		t.Errorf("%s\nprinted:\n%s\nbut %s has:\n%s\nIf the change is meant, run this test with -update-guides.",
			step.typed, outputs[i], filepath.Base(path), step.output)
	}

	if *updateGuides {
		if err := os.WriteFile(path, []byte(page.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// guideEnvironment builds sickbay, and returns the variables that every guide runs with. Nothing else is inherited,
// so a guide prints the same in CI as on a laptop.
func guideEnvironment(t *testing.T) []string {
	t.Helper()
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", filepath.Join(bin, "sickbay"), ".")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building sickbay: %v\n%s", err, out)
	}

	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}

	return []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GOCACHE=" + strings.TrimSpace(string(goCache)),
		"GOTOOLCHAIN=local",
		"GIT_AUTHOR_NAME=dev",
		"GIT_COMMITTER_NAME=dev",
		"EMAIL=dev@example.com",
		"USER=dev",
		"TZ=UTC",
		"SICKBAY_VARIANT=linux", // The default names this machine's system and its release of Go.
	}
}

// playGuide runs a page's commands in a scratch folder that holds a copy of examples, and returns what each printed.
func playGuide(t *testing.T, page guidePage, env []string) []string {
	t.Helper()
	home := t.TempDir()
	if err := os.CopyFS(filepath.Join(home, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}

	port := portForGuide(t)
	var script strings.Builder
	for _, step := range page.steps {
		fmt.Fprintf(&script, "printf '%%s' '%s'\n", commandDivider)
		// Unlike "sh -e", this also stops at a failure on the left of "&&".
		fmt.Fprintf(&script, "{ %s\n} || exit\n", strings.ReplaceAll(step.command, guidePort, port))
	}

	printed, err := runGuideScript(t, script.String(), home, append(slices.Clone(env), "HOME="+home))
	printed = strings.ReplaceAll(printed, ":"+port, ":"+guidePort)
	outputs := strings.Split(printed, commandDivider)[1:]
	if len(outputs) == 0 {
		t.Fatalf("the shell ran no command: %v\n%s", err, printed)
	}
	if err != nil || len(outputs) != len(page.steps) {
		last := len(outputs) - 1
		t.Fatalf("%s\nstopped the guide: %v\n%s", page.steps[last].typed, err, outputs[last])
	}
	return outputs
}

// runGuideScript runs a script to its end, and then ends whatever the script left running, such as a server.
func runGuideScript(t *testing.T, script, dir string, env []string) (string, error) {
	t.Helper()
	// The output goes to a file, since a server in the background would hold a pipe open.
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	ctx, cancel := context.WithTimeout(t.Context(), guideTimeout)
	defer cancel()

	shell := exec.CommandContext(ctx, "sh", "-c", script)
	shell.Dir = dir
	shell.Env = env
	shell.Stdout = log
	shell.Stderr = log
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	shellErr := shell.Wait()
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // It fails if the shell left nothing in its process group.

	printed, err := os.ReadFile(log.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(printed), shellErr
}

// portForGuide returns a port that is free on loopback. It is below the range from which the system hands ports out,
// so another test's server cannot be given it before the guide starts its own.
func portForGuide(t *testing.T) string {
	t.Helper()
	const lowest, count, tries = 20000, 10000, 100

	for range tries {
		port := strconv.Itoa(lowest + rand.IntN(count))
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		if err := listener.Close(); err != nil {
			t.Fatal(err)
		}
		return port
	}
	t.Fatal("found no free port")
	return ""
}
