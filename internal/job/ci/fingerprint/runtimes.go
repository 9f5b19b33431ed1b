package fingerprint

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// Runtimes holds the versions of the runtimes that a project uses, by name.
type Runtimes map[string]string

// runtimePrefix starts the key of a runtime's version in a fingerprint.
const runtimePrefix = "runtime."

// A knownRuntime is a runtime that a project can be seen to use.
type knownRuntime struct {
	name     string
	markers  []string // the files that mark its projects
	commands []string // that may print its version
}

var knownRuntimes = []knownRuntime{
	{name: "go", markers: []string{"go.mod", "go.work"}, commands: []string{"go version"}},
	{name: "node", markers: []string{"package.json"}, commands: []string{"node --version"}},
	{
		name:     "python",
		markers:  []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt", "conftest.py"},
		commands: []string{"python --version", "python3 --version"},
	},
	{name: "ruby", markers: []string{"Gemfile", ".rspec"}, commands: []string{"ruby --version"}},
	{name: "java", markers: []string{"pom.xml", "build.gradle", "build.gradle.kts"}, commands: []string{"java -version"}},
	{name: "rust", markers: []string{"Cargo.toml"}, commands: []string{"rustc --version"}},
}

// FindRuntimes asks each runtime that the project in the working directory uses. It goes by the
// project's files and not by a command, so that "run", "record" and "gate" agree on a variant.
func FindRuntimes(ctx context.Context, in checkout.Repo, env process.Env) Runtimes {
	used := runtimesOfNearestProject(in)
	versions := make([]string, len(used))
	var asking sync.WaitGroup
	for i, r := range used {
		asking.Go(func() { versions[i] = askVersion(ctx, in, env, r.commands...) })
	}
	asking.Wait()

	runtimes := Runtimes{}
	for i, r := range used {
		if versions[i] != "" {
			runtimes[r.name] = versions[i]
		}
	}
	return runtimes
}

// runtimesOfNearestProject returns the runtimes of the first folder that has any, from the working directory up.
func runtimesOfNearestProject(in checkout.Repo) []knownRuntime {
	for _, dir := range in.Upward() {
		var used []knownRuntime
		for _, r := range knownRuntimes {
			if hasAnyFile(dir, r.markers) {
				used = append(used, r)
			}
		}
		if len(used) > 0 {
			return used
		}
	}
	return nil
}

func hasAnyFile(dir string, names []string) bool {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// versionNumber matches a version such as 1.26.0, or the bare "21" in quotes that Java can print.
var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)+|"\d+"`) })

// versionTimeout bounds how long a program is waited for when it is asked for its version.
const versionTimeout = 20 * time.Second

// askVersion tries commands in turn, and returns the version that the first to succeed prints.
func askVersion(ctx context.Context, in checkout.Repo, env process.Env, commands ...string) string {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()

	for _, command := range commands {
		args := strings.Fields(command)
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Dir = in.Dir
		cmd.WaitDelay = time.Second
		// With these, a question cannot start a download.
		cmd.Env = env.ForChild().With("GOTOOLCHAIN=local", "RUSTUP_AUTO_INSTALL=0", "JAVA_TOOL_OPTIONS=")
		if out, err := cmd.CombinedOutput(); err == nil {
			return strings.Trim(string(versionNumber().Find(out)), `"`)
		}
	}
	return ""
}

// Variant returns the default variant of a job: its name, the system, and each runtime's release.
func (r Runtimes) Variant(job string) string {
	words := []string{job, runtime.GOOS + "/" + runtime.GOARCH}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		words = append(words, name+release(name, r[name]))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// AsReported returns the same runtimes, in the versions that a runner has reported for a fingerprint, where it has.
func (r Runtimes) AsReported(versions map[string]string) Runtimes {
	reported := Runtimes{}
	for name, version := range r {
		reported[name] = cmp.Or(versions[runtimePrefix+name], version)
	}
	return reported
}

// release returns the part of a runtime's version that a patch does not change.
func release(name, version string) string {
	numbers := strings.Split(version, ".")
	isModernJava := name == "java" && numbers[0] != "1" // Java 8 calls itself 1.8.
	if name == "node" || isModernJava || len(numbers) == 1 {
		return numbers[0]
	}
	return numbers[0] + "." + numbers[1]
}
