// Package launch finds what a command really runs, behind launchers such as
// npx, package scripts, and sh -c.
package launch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/runner"
)

// An Invocation is what a command runs, as far as can be told without running it.
type Invocation struct {
	// Commands each start with a program that launches no other.
	Commands [][]string
	// Direct means that the only one is the end of the command itself, so that arguments can be added to it.
	Direct bool
	// Chain is set if a step that fails keeps later ones from running.
	Chain *Chain
}

// A Chain runs steps in turn, and stops at the first that fails.
type Chain struct {
	Name        string
	FailureCode int // what it exits with then
}

var taskRunners = map[string]int{"make": 2, "gmake": 2, "just": 1, "task": 201, "rake": 1}

// launchers run the program that follows their options. Each lists its options that take a value.
var launchers = map[string]string{
	"env": "-u", "cross-env": "", "time": "", "timeout": "-s -k", "nice": "-n", "xvfb-run": "-s -n -f -e --server-args", "dotenv": "-e -v -c",
	"npx": "-p --package -w --workspace", "pnpx": "", "bunx": "", "npm exec": "-p --package -w --workspace", "npm x": "",
	"pnpm exec": "", "pnpm dlx": "", "yarn exec": "", "yarn dlx": "-p",
	"node": "-r --require --import --loader", "c8": "-r --reporter", "nyc": "-r --reporter",
	"uv run": "--with --with-requirements --group --extra --package --project --directory --python -p --env-file", "uvx": "--with --from --python -p",
	"poetry run": "", "pipenv run": "", "pdm run": "", "hatch run": "", "pixi run": "-e", "conda run": "-n -p",
	"python": "-W -X", "coverage run": "--source --rcfile --omit --include --data-file",
	"bundle exec": "", "ruby": "-I -r",
}

// maxDepth bounds scripts that call scripts, which may call themselves.
const maxDepth = 8

// Inspect returns the plan of a command that starts in dir.
func Inspect(dir string, command []string) Invocation {
	p := Invocation{Direct: true}
	p.add(dir, command, 0)
	return p
}

func (p *Invocation) add(dir string, words []string, depth int) {
	words = unwrap(words)
	if len(words) == 0 || depth > maxDepth {
		return
	}
	program := runner.Program(words[0])
	if code, ok := taskRunners[program]; ok {
		p.Chain = &Chain{program, code}
	}
	switch program {
	case "sh", "bash", "zsh", "dash", "ksh":
		if i := slices.IndexFunc(words, func(w string) bool { return isShortOption(w, 'c') }); i > 0 && i+1 < len(words) {
			strict := slices.ContainsFunc(words[:i+1], func(w string) bool { return isShortOption(w, 'e') })
			p.addScript(dir, words[i+1], strict, depth+1)
			return
		}
	case "npm", "pnpm", "yarn", "bun":
		p.addPackageCommand(dir, words, depth+1)
		return
	}
	p.Commands = append(p.Commands, words)
}

func isShortOption(word string, letter byte) bool {
	return len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.IndexByte(word, letter) > 0
}

// unwrap drops the launchers that a command starts with.
func unwrap(words []string) []string {
	for len(words) > 1 {
		name, size := runner.Program(words[0]), 1
		if strings.HasPrefix(name, "python") || name == "py" {
			name = "python"
		}
		if _, ok := launchers[name+" "+words[1]]; ok {
			name, size = name+" "+words[1], 2
		}
		valued, ok := launchers[name]
		if !ok {
			break
		}
		for i := 1; name == "python" && i < len(words) && (strings.HasPrefix(words[i], "-") || slices.Contains(strings.Fields(valued), words[i-1])); i++ {
			if module, ok := strings.CutPrefix(words[i], "-m"); ok && module != "" {
				return unwrap(append([]string{module}, words[i+1:]...))
			}
		}
		if words = skipOptions(words[size:], strings.Fields(valued), nil); name == "timeout" && len(words) > 0 {
			words = words[1:] // the duration
		}
	}
	return words
}

// skipOptions drops leading options and assignments, and tells seen of each option that has a value.
func skipOptions(words, valued []string, seen func(option, value string)) []string {
	for len(words) > 0 && (strings.HasPrefix(words[0], "-") || strings.Contains(words[0], "=")) {
		option, value, joined := strings.Cut(words[0], "=")
		if words = words[1:]; !joined && len(words) > 0 && slices.Contains(valued, option) {
			value, words = words[0], words[1:]
		}
		if seen != nil {
			seen(option, value)
		}
	}
	return words
}

// addPackageCommand follows "npm test", "pnpm run e2e", "yarn jest" and the like.
func (p *Invocation) addPackageCommand(dir string, words []string, depth int) {
	directories := []string{"--prefix", "-C", "--dir", "--cwd"}
	next := func(rest []string) []string {
		return skipOptions(rest, append(directories, "-w", "--workspace", "-F", "--filter"), func(option, value string) {
			if slices.Contains(directories, option) {
				dir = within(dir, value)
			}
		})
	}
	rest := next(words[1:])
	if len(rest) > 0 && slices.Contains([]string{"run", "run-script", "exec"}, rest[0]) {
		rest = next(rest[1:])
	}
	if len(rest) == 0 {
		return
	}
	name := rest[0]
	if name == "t" {
		name = "test"
	}
	if i := slices.Index(rest, "--prefix"); i > 0 { // npm takes its options anywhere
		next(rest[i:])
	}
	if script, home := packageScript(dir, name); script != "" {
		p.addScript(home, script, false, depth)
	} else {
		p.add(dir, rest, depth) // pnpm and yarn run a package's program by its name
	}
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// packageScript returns a script of the nearest package.json, and that file's folder.
func packageScript(dir, name string) (script, home string) {
	for ; ; dir = filepath.Dir(dir) {
		if data, err := os.ReadFile(filepath.Join(dir, "package.json")); err == nil {
			var file struct{ Scripts map[string]string }
			_ = json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\uFEFF")), &file) // the package manager will say what is wrong
			return file.Scripts[name], dir
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}
