// Package nodepath keeps a file preloaded in every Node process of a command, whatever its scripts do to NODE_OPTIONS.
package nodepath

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"sickbay/internal/job/process"

	"al.essio.dev/pkg/shellescape"
)

// wrapper is a script that stands in for node. It adds nothing below a runner that is reporting to sickbay already.
const wrapper = `#!%s
preload=%s
[ -n "$SICKBAY_EVENTS" ] || case $NODE_OPTIONS in *"$preload"*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS $preload" ;; esac
exec %s "$@"
`

// Wrap returns a PATH whose node puts the preload back, for a package script that sets NODE_OPTIONS
// itself, as Jest needs for ES modules. Where it cannot, such a script drops the preload.
func Wrap(folder, preload string, env process.Env) []string {
	if runtime.GOOS == "windows" {
		return nil
	}
	node := find("node", env)
	shell := shellFor(env)
	if node == "" || shell == "" {
		return nil
	}

	bin := filepath.Join(folder, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return nil
	}
	script := fmt.Appendf(nil, wrapper, shell, shellescape.Quote(preload), shellescape.Quote(node))
	if err := os.WriteFile(filepath.Join(bin, "node"), script, 0o700); err != nil {
		return nil
	}
	return []string{"PATH=" + bin + string(os.PathListSeparator) + env.Get("PATH")}
}

// shellVariable matches an assignment to a name that every shell keeps.
var shellVariable = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// shellFor returns an interpreter that passes all of env on, or "" if there is none.
// Some versions of sh drop a variable whose name has a dot or a hyphen. Bash keeps it, and reads no start-up file under -p.
func shellFor(env process.Env) string {
	hasOddName := slices.ContainsFunc(env, func(variable string) bool { return !shellVariable.MatchString(variable) })
	if !hasOddName {
		return "/bin/sh"
	}
	if bash := find("bash", env); bash != "" {
		return bash + " -p"
	}
	return ""
}

// find returns the absolute path of a program on env's PATH, or "".
func find(program string, env process.Env) string {
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, program))
		if err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}
