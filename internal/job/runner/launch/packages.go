package launch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These are package managers' options that take a value, and their subcommands that run a script or a program.
var (
	directoryOptions = []string{"--prefix", "-C", "--dir", "--cwd"}
	workspaceOptions = []string{"-w", "--workspace", "-F", "--filter"}
	runSubcommands   = []string{"run", "run-script", "exec"}
)

// addPackageCommand follows "npm test", "pnpm run e2e", "yarn jest" and the like.
func (in *Invocation) addPackageCommand(dir string, words []string, depth int) {
	dir, rest := applyOptions(dir, words[1:])
	if len(rest) > 0 && slices.Contains(runSubcommands, rest[0]) {
		dir, rest = applyOptions(dir, rest[1:])
	}
	if len(rest) == 0 {
		return
	}
	if i := slices.Index(rest, "--prefix"); i > 0 { // npm takes its options anywhere.
		dir, _ = applyOptions(dir, rest[i:])
	}

	name := rest[0]
	if name == "t" {
		name = "test"
	}
	script, home := packageScript(dir, name)
	if script == "" {
		in.add(dir, rest, depth) // pnpm and yarn run a package's program by its name.
		return
	}
	in.addScript(home, script, false, depth)
}

// applyOptions returns the folder to which a package manager's leading options take it from dir, and the words after them.
func applyOptions(dir string, words []string) (newDir string, rest []string) {
	options, rest := cutOptions(words, slices.Concat(directoryOptions, workspaceOptions))
	for _, option := range options {
		if slices.Contains(directoryOptions, option.name) {
			dir = resolve(dir, option.value)
		}
	}
	return dir, rest
}

// resolve returns the path that a command in dir means.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// packageScript returns a script of the nearest package.json, and that file's folder.
func packageScript(dir, name string) (script, home string) {
	for {
		if data, err := os.ReadFile(filepath.Join(dir, "package.json")); err == nil {
			return scriptsOf(data)[name], dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", ""
		}
		dir = parent
	}
}

func scriptsOf(packageJSON []byte) map[string]string {
	const byteOrderMark = "\uFEFF"
	text := strings.TrimPrefix(string(packageJSON), byteOrderMark)
	var file struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(text), &file) // The package manager will say what is wrong with it.
	return file.Scripts
}
