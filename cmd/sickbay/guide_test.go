package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestFirstHour plays the guide in one shell. Each command must succeed, and print the lines that follow it, in which … stands for anything.
func TestFirstHour(t *testing.T) {
	t.Parallel()
	guide, err := os.ReadFile("../../docs/guides/first-hour.md")
	if err != nil {
		t.Fatal(err)
	}
	const divider = "--- the next command ---"
	var script strings.Builder
	var wanted []string
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		for line := range strings.Lines(block[1]) {
			if command, starts := strings.CutPrefix(line, "$ "); starts {
				script.WriteString("echo '" + divider + "'\n" + command)
				wanted = append(wanted, "")
			} else if more, continues := strings.CutPrefix(line, ">"); continues {
				script.WriteString(strings.TrimPrefix(more, " "))
			} else {
				wanted[len(wanted)-1] += "(?m:^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(line, "\n")), "…", ".*") + "$)(?s:.*)"
			}
		}
	}
	cache, _ := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script.String())
	shell.Dir = t.TempDir()
	shell.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + shell.Dir, "GOCACHE=" + strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com",
	}
	out, err := shell.CombinedOutput()
	outputs := strings.Split(string(out), divider)[1:]
	if err != nil || len(outputs) != len(wanted) || len(wanted) == 0 {
		t.Fatalf("%v: %s", err, out)
	}
	for i, pattern := range wanted {
		if !regexp.MustCompile(pattern).MatchString(outputs[i]) {
			t.Errorf("want %s in: %s", pattern, outputs[i])
		}
	}
}
