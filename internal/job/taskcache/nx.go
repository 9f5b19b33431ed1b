package taskcache

import (
	"slices"
	"strings"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// nxCaches reports whether Nx may cache the running task, which it does only when it is told to.
func nxCaches(in checkout.Repo, env process.Env) bool {
	if env.Get("NX_SKIP_NX_CACHE") == "true" {
		return false
	}

	target := env.Get("NX_TASK_TARGET_TARGET")
	var sawProjectsFile, mayCacheByDefault bool
	for path := range filesUpward(in, "project.json", "package.json", "nx.json") {
		c := readConfig(path)
		// The nearest file that says anything of the target's cache decides.
		for _, targets := range []map[string]task{c.Targets, c.Nx.Targets, c.TargetDefaults} {
			if t := targets[target]; t.Cache != nil {
				return *t.Cache
			}
		}
		sawProjectsFile = sawProjectsFile || c.Name == env.Get("NX_TASK_TARGET_PROJECT")
		mayCacheByDefault = mayCacheByDefault || c.mayCacheByDefault(target)
	}

	// A project's file may be out of sight, as where a task runs in the workspace's root. In doubt, the task is cached.
	return mayCacheByDefault || !sawProjectsFile
}

// mayCacheByDefault reports whether a workspace caches a target by an older setting, or perhaps by its executor or a pattern.
func (c config) mayCacheByDefault(target string) bool {
	for _, runner := range c.TasksRunnerOptions {
		if slices.Contains(runner.Options.CacheableOperations, target) {
			return true
		}
	}
	for key, t := range c.TargetDefaults {
		isExecutorOrPattern := strings.ContainsAny(key, ":*")
		if isExecutorOrPattern && t.Cache != nil && *t.Cache {
			return true
		}
	}
	return false
}
