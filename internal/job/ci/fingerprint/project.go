package fingerprint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

var (
	lockFiles = []string{
		"go.sum", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
		"uv.lock", "poetry.lock", "Pipfile.lock", "requirements.txt",
		"Gemfile.lock", "Cargo.lock", "pom.xml", "gradle.lockfile", "packages.lock.json", "composer.lock",
	}
	// nodeRunners are the runners whose versions are looked up here. Other runners' hooks report their own.
	nodeRunners        = []string{"@playwright/test", "jest", "vitest", "mocha", "cypress"}
	playwrightBrowsers = []string{"chromium", "firefox", "webkit"}
)

// addProjectFacts adds what is installed for the project. Of two files of one name, the nearer counts.
func addProjectFacts(ctx context.Context, facts map[string]string, in checkout.Repo, env process.Env) {
	for _, dir := range slices.Backward(in.Upward()) {
		addLockFiles(facts, dir)
		addNodePackages(facts, dir)
	}

	// Asking a browser takes a tenth of a second, so it is asked only if it matters.
	if usesInstalledBrowser(in.Dir) {
		facts["browser.chrome"] = askVersion(ctx, in, env, "google-chrome --version", "chromium --version")
	}
}

// addLockFiles adds a digest of each lock file in a folder.
func addLockFiles(facts map[string]string, dir string) {
	for _, name := range lockFiles {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			facts["lock."+name] = fmt.Sprintf("%.8x", sha256.Sum256(data))
		}
	}
}

// addNodePackages adds the versions of the runners in a folder's node_modules, and of Playwright's own browsers.
func addNodePackages(facts map[string]string, dir string) {
	for _, name := range nodeRunners {
		var installed struct{ Version string }
		if readJSON(filepath.Join(dir, "node_modules", name, "package.json"), &installed) {
			facts["runner."+name] = installed.Version
		}
	}

	var bundled struct {
		Browsers []struct{ Name, BrowserVersion string }
	}
	readJSON(filepath.Join(dir, "node_modules/playwright-core/browsers.json"), &bundled)
	for _, browser := range bundled.Browsers {
		if slices.Contains(playwrightBrowsers, browser.Name) {
			facts["browser.playwright-"+browser.Name] = browser.BrowserVersion
		}
	}
}

// usesInstalledBrowser reports whether a folder's tests may drive the machine's browser.
// Cypress may always, and Playwright only if its config asks for one.
func usesInstalledBrowser(dir string) bool {
	configs, _ := fs.Glob(os.DirFS(dir), "*.config.*")
	for _, name := range configs {
		if strings.HasPrefix(name, "cypress") {
			return true
		}
		if !strings.HasPrefix(name, "playwright") {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(dir, name))
		if bytes.Contains(text, []byte("channel")) || bytes.Contains(text, []byte("executablePath")) {
			return true
		}
	}
	return false
}

// readJSON decodes a file into value, and reports whether it could.
func readJSON(path string, value any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, value) == nil
}
