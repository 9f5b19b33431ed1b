package workcopy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// These lists name what tools write for themselves. Each pattern is for the last segments of a path.
var (
	// projectCaches are kept from one trial to the next, since they only spare a tool some work.
	projectCaches = []string{
		"__pycache__", ".gradle", ".kotlin", ".turbo", ".nx", "tmp/cache/bootsnap",
		"build/classes", "build/generated", "build/kotlin", "build/libs", "build/tmp",
	}
	// packageCaches are the caches among installed packages. A copy starts without them.
	packageCaches = []string{
		"node_modules/.cache", "node_modules/.vite*", "node_modules/.tmp", ".tox/.tmp", ".tox/log", ".tox/dist",
	}
	// homeCaches are the caches in the home folder.
	homeCaches = []string{
		".m2", ".gradle", ".npm", ".yarn", ".bun", ".cargo", ".rustup", ".gem", ".bundle", ".java", "go", "Library",
		".config/go", ".local/share/pnpm", ".local/share/uv", ".local/share/gem", ".local/share/kotlin", ".local/state/pnpm",
		".cache/go-build", ".cache/pip", ".cache/uv", ".cache/pypoetry", ".cache/node", ".cache/yarn", ".cache/pnpm",
		".cache/ms-playwright", ".cache/fontconfig", ".cache/matplotlib", ".cache/sickbay",
	}
	// tempCaches are the caches in the temporary folder.
	tempCaches = []string{
		"jest", "jest_*", "node-compile-cache", "v8-compile-cache*", "playwright-transform-cache*", "tsx-*", "bunx-*",
	}

	// byproducts are put back like a test's files, but are not named, since no test is to blame for them.
	byproducts = []string{
		"*.pyc", "*.class", "*.tsbuildinfo", ".git/index", ".hypothesis", ".coverage", ".coverage.*", ".nyc_output",
		"test-results", "playwright-report", "blob-report", "build/reports", "build/jacoco", ".nondex",
		"surefire*", "failsafe-reports", "maven-status", "maven-archiver", "jacoco*.exec", "target/generated-*sources",
		"pytest-of-*", "go-build[0-9]*", "hsperfdata_*", "jansi-*", "playwright-artifacts-*",
	}
)

// endsWithAny reports whether the last segments of a path match one of some patterns.
func endsWithAny(file string, patterns ...string) bool {
	segments := strings.Split(filepath.ToSlash(file), "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start := max(len(segments)-1-strings.Count(pattern, "/"), 0)
		matches, _ := path.Match(pattern, strings.Join(segments[start:], "/")) // The patterns are all well formed.
		return matches
	})
}

// isProjectCache reports whether a folder in the copy of the project is a tool's cache.
func isProjectCache(folder string) bool {
	return endsWithAny(folder, projectCaches...) || endsWithAny(folder, packageCaches...) ||
		hasCacheTag(folder) || holdsPackages(filepath.Base(filepath.Dir(folder))) && isInstallation(folder)
}
