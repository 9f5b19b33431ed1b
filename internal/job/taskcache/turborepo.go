package taskcache

import (
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// turboCaches reports whether Turborepo caches the running task, as it does unless it is told not to.
func turboCaches(in checkout.Repo, env process.Env) bool {
	mayWrite := strings.Contains(turboAccess(env, "local"), "w") || strings.Contains(turboAccess(env, "remote"), "w")
	if !mayWrite {
		return false
	}

	script := env.Get("npm_lifecycle_event")
	if cached, _ := turboCachesTask(in, env, script); cached {
		return true
	}
	// The variable names only the innermost script, and the task may be one that calls it.
	for _, caller := range scriptAndCallers(in, script) {
		if cached, listed := turboCachesTask(in, env, caller); cached && listed {
			return true
		}
	}
	return false
}

// turboCachesTask reports whether the config leaves the cache on for a package's script, and whether it has that task at all.
func turboCachesTask(in checkout.Repo, env process.Env, script string) (cached, listed bool) {
	// A task may be listed for this package, for the root package, or for all.
	names := []string{env.Get("npm_package_name") + "#" + script, "//#" + script, script}
	for path := range filesUpward(in, "turbo.json", "turbo.jsonc") {
		c := readConfig(path)
		for _, name := range names {
			t, found := c.turboTask(name)
			if !found {
				continue
			}
			if t.Cache != nil {
				return *t.Cache, true
			}
			if name != script {
				return true, true // A package's own entry inherits nothing from the general one.
			}
			listed = true
		}
	}
	return true, listed
}

// turboTask returns a task's entry, in the config of either version of Turborepo.
func (c config) turboTask(name string) (t task, found bool) {
	if t, found := c.Tasks[name]; found {
		return t, true
	}
	t, found = c.Pipeline[name]
	return t, found
}

// scriptAndCallers returns a script of the nearest package.json, and those that mention it, directly or through others.
func scriptAndCallers(in checkout.Repo, script string) []string {
	var scripts map[string]string
	for path := range filesUpward(in, "package.json") {
		scripts = readConfig(path).Scripts
		break
	}

	found := []string{script}
	for i := 0; i < len(found); i++ { // The list grows while it is walked.
		for name, command := range scripts {
			calls := slices.Contains(strings.Fields(command), found[i])
			if calls && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}

// allowedReads returns Turborepo's setting that reads what the user's variables let it, and writes nothing.
func allowedReads(env process.Env) string {
	var settings []string
	for _, cache := range []string{"local", "remote"} {
		setting := cache + ":"
		if strings.Contains(turboAccess(env, cache), "r") {
			setting += "r"
		}
		settings = append(settings, setting)
	}
	return strings.Join(settings, ",")
}

// turboAccess returns the letters, r and w, of what the variables let Turborepo do with its local or its remote cache.
func turboAccess(env process.Env, cache string) string {
	if forced, _ := strconv.ParseBool(env.Get("TURBO_FORCE")); forced {
		return "w"
	}
	settings := env.Get("TURBO_CACHE")
	if settings == "" {
		return "rw"
	}

	for setting := range strings.SplitSeq(settings, ",") {
		if access, found := strings.CutPrefix(setting, cache+":"); found {
			return access
		}
	}
	return ""
}
