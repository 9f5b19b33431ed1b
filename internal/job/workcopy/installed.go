package workcopy

import (
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
)

// foldersToImportFirst returns the folders of a commit's copy whose Python packages are also installed, and not as editable.
// What is installed is other code, so those folders have to come before it on Python's path.
func (c *WorkingCopy) foldersToImportFirst(env process.Env, command []string) []string {
	if !c.snapshot.isOfCommit {
		return nil
	}
	var folders []string
	for _, e := range c.snapshot.entries {
		if !endsWithAny(filepath.Base(e.name), "pyproject.toml", "setup.py", "setup.cfg") {
			continue
		}
		project := filepath.Join(c.Repo.Root, filepath.Dir(e.name))
		for _, folder := range []string{filepath.Join(project, "src"), filepath.Join(project, "lib"), project} {
			if !slices.Contains(folders, folder) && isInstalled(folder, c.sitePackages(env, command)) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// isInstalled reports whether a folder has a module or a package that one of some folders of installed packages has too.
func isInstalled(folder string, sites []string) bool {
	for _, name := range namesIn(folder) {
		// Careless packages install their tests and examples, whose names say nothing.
		isCommon := endsWithAny(name, "test", "tests", "docs", "examples", "conftest.py", "setup.py")
		if isCommon || !strings.HasSuffix(name, ".py") && !exists(filepath.Join(folder, name, "__init__.py")) {
			continue
		}
		if slices.ContainsFunc(sites, func(site string) bool { return exists(filepath.Join(site, name)) }) {
			return true
		}
	}
	return false
}

// sitePackages returns the folders of installed packages of each Python environment that a command may use.
func (c *WorkingCopy) sitePackages(env process.Env, command []string) []string {
	prefixes := append([]string{env.Get("VIRTUAL_ENV"), filepath.Join(c.snapshot.home, ".local")}, c.shared...)
	for _, program := range slices.Concat(command[:min(len(command), 1)], []string{"python", "python3"}) {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(c.Repo.Abs(env.Resolve(program)))))
	}

	var sites []string
	for _, prefix := range prefixes {
		for _, lib := range []string{filepath.Join(prefix, "lib"), filepath.Join(prefix, "local", "lib")} {
			for _, version := range namesIn(lib) {
				if strings.HasPrefix(version, "python") {
					sites = append(sites, filepath.Join(lib, version, "site-packages"), filepath.Join(lib, version, "dist-packages"))
				}
			}
		}
	}
	return sites
}
