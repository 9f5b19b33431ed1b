package cargo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/job/process"

	"github.com/BurntSushi/toml"
)

// A configuration is what the project and the user have told Cargo, as far as it bears on how tests are started.
type configuration struct {
	// runners holds the programs that start test binaries, by the variable for a triple, or by a "cfg(...)".
	runners map[string]targetRunner
	// rustdoc is the program that runs doctests, or "" for the usual one.
	rustdoc string
	// aliasT is what "cargo t" has been made to mean, if anything.
	aliasT []string
}

// A targetRunner is a program that starts test binaries, such as an emulator.
type targetRunner struct {
	words []string
	// isList means that it was given as a list. Cargo refuses to override a list with a string, and the other way round.
	isList bool
}

// A configFile is one of Cargo's files, or the text of one --config.
type configFile struct {
	Include any
	Alias   struct{ T any }
	Build   struct{ Rustdoc string }
	Target  map[string]struct{ Runner any }
}

var runnerVariable = regexp.MustCompile(`^CARGO_TARGET_\w+_RUNNER$`)

// readConfiguration reads what Cargo would in a folder, from the weakest source to the strongest.
func readConfiguration(dir string, env process.Env, overrides []string) (configuration, error) {
	c := configuration{runners: map[string]targetRunner{}}
	for _, path := range slices.Backward(configPaths(dir, env)) {
		if err := c.readFile(path, 0); err != nil {
			return c, err
		}
	}

	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if runnerVariable.MatchString(name) && value != "" {
			c.runners[name] = targetRunner{words: programIn(dir, strings.Fields(value))}
		}
	}
	if rustdoc := cmp.Or(env.Get("RUSTDOC"), env.Get("CARGO_BUILD_RUSTDOC")); rustdoc != "" {
		c.rustdoc = programIn(dir, []string{rustdoc})[0]
	}
	if alias := env.Get("CARGO_ALIAS_T"); alias != "" {
		c.aliasT = strings.Fields(alias)
	}
	return c, checkOverrides(dir, overrides)
}

// checkOverrides returns an error if a value of --config says how tests are started, since nothing can outrank that.
func checkOverrides(dir string, overrides []string) error {
	for _, override := range overrides {
		c := configuration{runners: map[string]targetRunner{}}
		var err error
		if path := absIn(dir, override); isFile(path) {
			err = c.readFile(path, 0)
		} else {
			err = c.read(override, filepath.Join(dir, ".cargo"), 0)
		}
		if err != nil {
			return err
		}
		if len(c.runners) > 0 || c.rustdoc != "" {
			return errors.New("--config sets a runner or rustdoc; set it in the environment or in .cargo/config.toml")
		}
	}
	return nil
}

// configPaths returns the files that Cargo reads in a folder, the strongest first.
func configPaths(dir string, env process.Env) []string {
	folders := []string{filepath.Join(dir, ".cargo")}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(filepath.Dir(dir), ".cargo"))
	}
	folders = append(folders, cmp.Or(env.Get("CARGO_HOME"), filepath.Join(env.Get("HOME"), ".cargo")))

	var paths []string
	for _, folder := range folders {
		path := filepath.Join(folder, "config")
		if !isFile(path) {
			path += ".toml"
		}
		if isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// maxIncludeDepth bounds files that include files, which may include themselves.
const maxIncludeDepth = 16

func (c *configuration) readFile(path string, depth int) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || depth > maxIncludeDepth {
		return nil // An included file may be optional. If it is not, Cargo will say so.
	}
	if err == nil {
		err = c.read(string(text), filepath.Dir(path), depth)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

// read takes in the text of a file that is in some folder.
func (c *configuration) read(text, folder string, depth int) error {
	var file configFile
	if _, err := toml.Decode(text, &file); err != nil {
		return err
	}
	for _, included := range includedPaths(file.Include) {
		if err := c.readFile(absIn(folder, included), depth+1); err != nil {
			return err
		}
	}

	base := filepath.Dir(folder)
	for target, settings := range file.Target {
		if program := wordsOf(settings.Runner); len(program) > 0 {
			_, isList := settings.Runner.([]any)
			c.runners[runnerKey(target)] = targetRunner{words: programIn(base, program), isList: isList}
		}
	}
	if file.Build.Rustdoc != "" {
		c.rustdoc = programIn(base, []string{file.Build.Rustdoc})[0]
	}
	if file.Alias.T != nil {
		c.aliasT = wordsOf(file.Alias.T)
	}
	return nil
}

// includedPaths returns the paths in the value of "include": a path, a table with one, or a list of either.
func includedPaths(value any) []string {
	var paths []string
	switch value := value.(type) {
	case string:
		paths = append(paths, value)
	case map[string]any:
		paths = includedPaths(value["path"])
	case []map[string]any:
		for _, item := range value {
			paths = append(paths, includedPaths(item)...)
		}
	case []any:
		for _, item := range value {
			paths = append(paths, includedPaths(item)...)
		}
	}
	return paths
}

// runnerKey returns a "cfg(...)" as it is, and for a triple the variable that sets its runner.
func runnerKey(target string) string {
	if isCondition(target) {
		return target
	}
	return "CARGO_TARGET_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(target)) + "_RUNNER"
}

func isCondition(target string) bool { return strings.HasPrefix(target, "cfg(") }

// wordsOf returns a command that is given as a list, or as one string.
func wordsOf(value any) []string {
	if text, isString := value.(string); isString {
		return strings.Fields(text)
	}
	var all []string
	items, _ := value.([]any)
	for _, item := range items {
		all = append(all, fmt.Sprint(item))
	}
	return all
}

// programIn returns a command whose program, if it is a path, no longer depends on the working directory.
func programIn(base string, command []string) []string {
	if len(command) == 0 || !strings.Contains(command[0], "/") {
		return command
	}
	return slices.Concat([]string{absIn(base, command[0])}, command[1:])
}

func absIn(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
