package arming

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"sickbay/internal/job/process"

	"al.essio.dev/pkg/shellescape"
)

// Shim puts a script before a program on PATH. The script puts back the changes that a wrapper has dropped, runs some
// lines of shell, and then starts the program. The lines find the program's own path in "$sickbay_program".
//
// A program that is not on PATH gets no shim, so that a script which looks for it is not misled. Nor does any on Windows.
func (a *Arming) Shim(program string, lines ...string) {
	a.shims[program] = append(a.shims[program], lines...)
}

// writeShims writes a script for each program that is to have one, and puts their folder first on PATH.
func (a *Arming) writeShims() error {
	oddAssignments := setsOddName.FindAllString(a.Scripts(), 1) // The shell must pass these on too.
	shell := Shell(a.Env.With(oddAssignments...))
	if shell == "" {
		return nil
	}
	bin := filepath.Join(a.Folder, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return err
	}

	preamble := a.record.leaveTestsAlone() + a.record.rearm()
	for name, lines := range a.shims {
		program := a.Env.Find(name)
		if program == "" || a.usesPathOf(name) {
			continue
		}
		shim := filepath.Join(bin, name)
		if err := writeScript(shim, shell, program, lookupFor(shim)+preamble, lines); err != nil {
			return err
		}
	}
	a.Prepend("PATH", bin, PathSeparator)
	return a.writeJavaShims(bin, shell, preamble)
}

// setsOddName matches a call of env that sets a variable whose name has a dot or a hyphen.
var setsOddName = regexp.MustCompile(`\benv\s[^\n;&|]*?\b[A-Za-z_]\w*[.-][\w.-]*=`)

// usesPathOf reports whether the command's scripts look beside a program, or copy it or link to it.
// A shim has none of the program's neighbours, and is gone after the run.
func (a *Arming) usesPathOf(program string) bool {
	if !strings.Contains(a.Scripts(), program) {
		return false
	}
	const use = `\b(dirname|dir|readlink|realpath|cp|ln)\s[^\n;&|]*\b(which|command -v)\s+`
	return regexp.MustCompile(use + regexp.QuoteMeta(program) + "[\\s)`]").MatchString(a.Scripts())
}

// writeScript writes one shim.
func writeScript(path, shell, program, preamble string, lines []string) error {
	var script strings.Builder
	fmt.Fprintf(&script, "#!%s\nsickbay_program=%s\n%s", shell, shellescape.Quote(program), preamble)
	for _, line := range lines {
		fmt.Fprintln(&script, line)
	}
	fmt.Fprintln(&script, startProgram)
	return os.WriteFile(path, []byte(script.String()), 0o700)
}

const startProgram = `exec "$sickbay_program" "$@"`

// leaveTestsAlone returns the lines of shell that start the program at once, if it is a test that calls it.
func (a Armed) leaveTestsAlone() string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(a.Markers)) {
		fmt.Fprintf(&lines, "[ \"${%s-}\" = %s ] || %s\n", name, shellescape.Quote(a.Markers[name]), startProgram)
	}
	return lines.String()
}

// rearm returns the lines of shell that make each change again where it has gone. A value that a script has set stays.
func (a Armed) rearm() string {
	var lines strings.Builder
	for _, c := range a.Changes {
		added := shellescape.Quote(c.Added)
		if c.Separator == "" {
			if c.Added != "" {
				fmt.Fprintf(&lines, "[ -n \"${%[1]s-}\" ] || export %[1]s=%[2]s\n", c.Name, added)
			}
			continue
		}

		value := fmt.Sprintf(`"${%[1]s:+$%[1]s%[2]s}"%[3]s`, c.Name, c.Separator, added)
		if c.First {
			value = fmt.Sprintf(`%[3]s"${%[1]s:+%[2]s$%[1]s}"`, c.Name, c.Separator, added)
		}
		fmt.Fprintf(&lines, "case ${%[1]s-} in *%[2]s*) ;; *) export %[1]s=%[3]s ;; esac\n", c.Name, added, value)
	}
	return lines.String()
}

// shellVariable matches an assignment to a name that every shell keeps.
var shellVariable = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// Shell returns an interpreter for a script's first line that passes all of env on, or "" if there is none.
// Some versions of sh drop a variable whose name has a dot or a hyphen. Bash keeps it, and reads no start-up file under -p.
func Shell(env process.Env) string {
	if runtime.GOOS == "windows" {
		return ""
	}
	hasOddName := slices.ContainsFunc(env, func(variable string) bool { return !shellVariable.MatchString(variable) })
	if !hasOddName {
		return "/bin/sh"
	}
	if bash := env.Find("bash"); bash != "" {
		return bash + " -p"
	}
	return ""
}
