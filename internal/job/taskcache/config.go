package taskcache

import (
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"

	"github.com/tailscale/hujson"
)

// Configured reports whether a command that starts in the repository's current folder could be using a task cache.
func Configured(in checkout.Repo) bool {
	for range files(in, "turbo.json", "turbo.jsonc", "nx.json", "lerna.json") {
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
		Message: "sickbay is running inside a task of " + tool + ", which would cache this run as a pass and replay it after the quarantine has ended",
		Detail:  `Put "sickbay run --runner NAME --" before the command that starts ` + tool + `, or set "cache": false for this task.`,
	}, true
}

// A task is what a config says of one. Cache is nil where it is silent.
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

// turboCaches reports whether Turborepo caches the running task, as it does unless it is told not to.
func turboCaches(in checkout.Repo, env process.Env) bool {
	if !strings.Contains(turboAccess(env, "local")+turboAccess(env, "remote"), "w") {
		return false
	}
	script := env.Get("npm_lifecycle_event")
	if cached, _ := turboCachesTask(in, env, script); cached {
		return true
	}
	// The variable names only the innermost script, and the task may be one that calls it.
	for _, caller := range callers(in, script) {
		if cached, listed := turboCachesTask(in, env, caller); cached && listed {
			return true
		}
	}
	return false
}

// turboCachesTask reports whether the config leaves the cache on for a package's script, and whether it has that task at all.
func turboCachesTask(in checkout.Repo, env process.Env, script string) (cached, listed bool) {
	names := []string{env.Get("npm_package_name") + "#" + script, "//#" + script, script}
	for path := range files(in, "turbo.json", "turbo.jsonc") {
		c := read(path)
		for _, name := range names {
			t, found := c.Tasks[name]
			if !found {
				t, found = c.Pipeline[name]
			}
			listed = listed || found
			if t.Cache != nil {
				return *t.Cache, true
			}
			if found && name != script {
				return true, true // a package's own entry inherits nothing from the general one
			}
		}
	}
	return true, listed
}

// callers returns a script of the nearest package.json, and those that mention it, directly or through others.
func callers(in checkout.Repo, script string) []string {
	var scripts map[string]string
	for path := range files(in, "package.json") {
		scripts = read(path).Scripts
		break
	}
	found := []string{script}
	for i := 0; i < len(found); i++ {
		for name, text := range scripts {
			if slices.Contains(strings.Fields(text), found[i]) && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}

// nxCaches reports whether Nx may cache the running task, which it does only when it is told to.
func nxCaches(in checkout.Repo, env process.Env) bool {
	if env.Get("NX_SKIP_NX_CACHE") == "true" {
		return false
	}
	target := env.Get("NX_TASK_TARGET_TARGET")
	var configs []config
	for path := range files(in, "project.json", "package.json", "nx.json") {
		configs = append(configs, read(path))
	}
	for _, c := range configs {
		for _, targets := range []map[string]task{c.Targets, c.Nx.Targets, c.TargetDefaults} {
			if t := targets[target]; t.Cache != nil {
				return *t.Cache
			}
		}
	}
	// A project's file may be out of sight, as where a task runs in the workspace's root. In doubt, the task is cached.
	ownFileSeen := slices.ContainsFunc(configs, func(c config) bool { return c.Name == env.Get("NX_TASK_TARGET_PROJECT") })
	return !ownFileSeen || slices.ContainsFunc(configs, func(c config) bool { return c.mayCacheByDefault(target) })
}

// mayCacheByDefault reports whether a workspace caches a target by an older setting, or perhaps by its executor or a pattern.
func (c config) mayCacheByDefault(target string) bool {
	for _, runner := range c.TasksRunnerOptions {
		if slices.Contains(runner.Options.CacheableOperations, target) {
			return true
		}
	}
	for key, t := range c.TargetDefaults {
		if strings.ContainsAny(key, ":*") && t.Cache != nil && *t.Cache {
			return true
		}
	}
	return false
}

// read returns a config, which may have comments. What cannot be read says nothing.
func read(path string) (c config) {
	data, _ := os.ReadFile(path)
	data, _ = hujson.Standardize(append(data, '\n')) // which ends a comment on the last line
	_ = json.Unmarshal(data, &c)
	return c
}

// files yields the files of some names, from the current folder up to the repository's root.
func files(in checkout.Repo, names ...string) iter.Seq[string] {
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
