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
	lockFiles = strings.Fields(`go.sum package-lock.json yarn.lock pnpm-lock.yaml bun.lock uv.lock poetry.lock Pipfile.lock requirements.txt
		Gemfile.lock Cargo.lock pom.xml gradle.lockfile packages.lock.json composer.lock`)
	// Other runners' hooks report their own versions.
	nodeRunners = []string{"@playwright/test", "jest", "vitest", "mocha", "cypress"}
)

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// project adds what is installed for the project. Of two files of one name, the nearer counts.
func project(ctx context.Context, f map[string]string, in checkout.Repo, env process.Env) {
	for _, dir := range slices.Backward(in.Upward()) {
		for _, name := range lockFiles {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				f["lock."+name] = fmt.Sprintf("%.8x", sha256.Sum256(data))
			}
		}
		for _, name := range nodeRunners {
			var installed struct{ Version string }
			if readJSON(filepath.Join(dir, "node_modules", name, "package.json"), &installed) {
				f["runner."+name] = installed.Version
			}
		}
		var bundled struct {
			Browsers []struct{ Name, BrowserVersion string }
		}
		readJSON(filepath.Join(dir, "node_modules/playwright-core/browsers.json"), &bundled)
		for _, b := range bundled.Browsers {
			if slices.Contains([]string{"chromium", "firefox", "webkit"}, b.Name) {
				f["browser.playwright-"+b.Name] = b.BrowserVersion
			}
		}
	}
	if usesInstalledBrowser(in.Dir) { // asking it takes a tenth of a second
		f["browser.chrome"] = ask(ctx, in, env, "google-chrome --version", "chromium --version")
	}
}

func usesInstalledBrowser(dir string) bool {
	configs, _ := fs.Glob(os.DirFS(dir), "*.config.*")
	return slices.ContainsFunc(configs, func(name string) bool {
		if !strings.HasPrefix(name, "playwright") {
			return strings.HasPrefix(name, "cypress")
		}
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return bytes.Contains(text, []byte("channel")) || bytes.Contains(text, []byte("executablePath"))
	})
}

func readJSON(path string, value any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, value) == nil
}
