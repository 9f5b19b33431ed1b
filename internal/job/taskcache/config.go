package taskcache

import (
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"

	"github.com/tailscale/hujson"
)

// Configured reports whether a command that starts in the repository's current folder could be using a task cache.
func Configured(in checkout.Repo) bool {
	for range filesUpward(in, "turbo.json", "turbo.jsonc", "nx.json", "lerna.json") {
		return true
	}
	return false
}

// IsTool reports whether a program is one of those that keep a task cache.
func IsTool(program string) bool {
	name, _, _ := strings.Cut(program, "@") // as in "npx turbo@2"
	return name == "turbo" || name == "nx" || name == "lerna"
}

// Enclosing returns an error if sickbay itself is running inside a task whose success will be cached.
// Nothing can stop that write from within, so such a task must not pass on anything that sickbay changed.
func Enclosing(in checkout.Repo, env process.Env) (_ result.Error, cached bool) {
	var tool string
	switch {
	case env.Get("TURBO_HASH") != "" && turboCaches(in, env):
		tool = "Turborepo"
	case env.Get("NX_TASK_HASH") != "" && nxCaches(in, env):
		tool = "Nx"
	default:
		return result.Error{}, false
	}

	return result.Error{
		Message: "sickbay is running inside a task of " + tool +
			", which would cache this run as a pass and replay it after the quarantine has ended",
		Detail: `Put "sickbay run --" before the command that starts ` + tool +
			`, or set "cache": false for this task.`,
	}, true
}

// A task is what a config says of one task. Cache is nil where the config is silent on caching.
type task struct{ Cache *bool }

// A config has the fields that bear on caching, of all the files of both tools.
type config struct {
	Name                    string
	Scripts                 map[string]string
	Tasks, Pipeline         map[string]task // Turborepo 2 and 1
	Targets, TargetDefaults map[string]task
	Nx                      struct{ Targets map[string]task }
	TasksRunnerOptions      map[string]struct {
		Options struct{ CacheableOperations []string }
	}
}

// readConfig returns a config, which may have comments. What cannot be read says nothing.
func readConfig(path string) (c config) {
	data, _ := os.ReadFile(path)
	data, _ = hujson.Standardize(append(data, '\n')) // which ends a comment on the last line
	_ = json.Unmarshal(data, &c)
	return c
}

// filesUpward yields the files of some names, from the current folder up to the repository's root.
func filesUpward(in checkout.Repo, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := in.Dir; ; dir = filepath.Dir(dir) {
			for _, name := range names {
				path := filepath.Join(dir, name)
				if _, err := os.Stat(path); err == nil && !yield(path) {
					return
				}
			}
			if dir == in.Root || dir == filepath.Dir(dir) {
				return
			}
		}
	}
}
