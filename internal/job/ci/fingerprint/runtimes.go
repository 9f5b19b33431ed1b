package fingerprint

import (
	"context"
	"maps"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// Runtimes holds the versions of those that a project uses, by name.
type Runtimes map[string]string

// Each runtime, the files that mark its projects, and the commands that may print its version.
var known = []struct {
	name, markers string
	commands      []string
}{
	{"go", "go.mod go.work", []string{"go version"}},
	{"node", "package.json", []string{"node --version"}},
	{"python", "pyproject.toml setup.py setup.cfg pytest.ini tox.ini requirements.txt conftest.py", []string{"python --version", "python3 --version"}},
	{"ruby", "Gemfile .rspec", []string{"ruby --version"}},
	{"java", "pom.xml build.gradle build.gradle.kts", []string{"java -version"}},
	{"rust", "Cargo.toml", []string{"rustc --version"}},
}

// FindRuntimes asks each runtime that the project in the working directory uses. It goes by the
// project's files and not by a command, so that "run", "record" and "gate" agree on a variant.
func FindRuntimes(ctx context.Context, in checkout.Repo, env process.Env) Runtimes {
	versions := make([]string, len(known))
	var group sync.WaitGroup
	for _, dir := range in.Upward() {
		found := false
		for i, r := range known {
			if slices.ContainsFunc(strings.Fields(r.markers), func(marker string) bool { return exists(dir, marker) }) {
				found = true
				group.Go(func() { versions[i] = ask(ctx, in, env, r.commands...) })
			}
		}
		if found {
			break
		}
	}
	group.Wait()
	runtimes := Runtimes{}
	for i, version := range versions {
		if version != "" {
			runtimes[known[i].name] = version
		}
	}
	return runtimes
}

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)+|"\d+"`) })

// ask returns the version that the first of some commands to work prints.
func ask(ctx context.Context, in checkout.Repo, env process.Env, commands ...string) string {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for _, command := range commands {
		args := strings.Fields(command)
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		// With these, a question cannot start a download.
		cmd.Env = env.ForChild().With("GOTOOLCHAIN=local", "RUSTUP_AUTO_INSTALL=0", "JAVA_TOOL_OPTIONS=")
		cmd.Dir, cmd.WaitDelay = in.Dir, time.Second
		if out, err := cmd.CombinedOutput(); err == nil {
			return strings.Trim(string(versionNumber().Find(out)), `"`)
		}
	}
	return ""
}

// Variant returns the default for a job: its name, the system, and each runtime's release, which a patch does not change.
func (r Runtimes) Variant(job string) string {
	words := []string{job, runtime.GOOS + "/" + runtime.GOARCH}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		numbers, significant := strings.Split(r[name], "."), 2
		if name == "node" || name == "java" && numbers[0] != "1" {
			significant = 1
		}
		words = append(words, name+strings.Join(numbers[:min(significant, len(numbers))], "."))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}
