package python

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sickbay/internal/job/runner/arming"

	"al.essio.dev/pkg/shellescape"
)

// tools are the programs that start tests, and before which a script may well replace PYTHONPATH.
var tools = []string{"pytest", "coverage", "django-admin", "tox", "nox", "hatch", "uv", "poetry", "pdm", "pipenv"}

// shimTools gives a shim to each program that could otherwise lose the hooks, which are in folder.
func shimTools(a *arming.Arming, folder string) {
	for _, tool := range tools {
		a.Shim(tool, launchLines(a.Env.Find(tool), folder)...)
	}
	for _, interpreter := range interpretersToShim(a.Scripts()) {
		a.Shim(interpreter)
	}
}

// deafScript matches the first line of a script whose Python ignores PYTHONPATH, as pipx writes it.
var deafScript = regexp.MustCompile(`^#!(/\S*python[\d.]*) (-s?Es?|-I)\s*$`)

// launchLines returns the shell that brings the hooks into a program whose Python ignores PYTHONPATH. Others need none.
func launchLines(program, folder string) []string {
	file, err := os.Open(program)
	if err != nil {
		return nil // It is not installed.
	}
	defer file.Close()
	const longestLine = 4096
	firstLine, _ := bufio.NewReader(io.LimitReader(file, longestLine)).ReadString('\n') // A binary need not have a line.
	match := deafScript.FindStringSubmatch(firstLine)
	if match == nil {
		return nil
	}
	launch := []string{match[1], match[2], filepath.Join(folder, "sickbay_launch.py")}
	unlessAnother := `[ ! "$sickbay_program" -ef ` + shellescape.Quote(program) + ` ] || `
	return []string{unlessAnother + "exec " + shellescape.QuoteCommand(launch) + ` "$sickbay_program" "$@"`}
}

var (
	interpreterName = regexp.MustCompile(`\bpython3\.\d+\b`)
	// remembersPython matches what may keep the path of the interpreter that it finds, or look beside it.
	remembersPython = regexp.MustCompile(`\b(cmake|meson)\b|/configure\b|\b(which|command -v) +\S*(?i:python)`)
)

// interpretersToShim returns the names of Python that need a shim, given the text of a command's scripts.
//
// Only a script that sets PYTHONPATH needs one. And the shim is gone after the run, so no build may remember it.
func interpretersToShim(scripts string) []string {
	if !strings.Contains(scripts, "PYTHONPATH") || remembersPython.MatchString(scripts) {
		return nil
	}
	return append([]string{"python", "python3"}, interpreterName.FindAllString(scripts, -1)...)
}
