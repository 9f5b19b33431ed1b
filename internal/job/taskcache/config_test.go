package taskcache_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/taskcache"
)

func TestEnclosing(t *testing.T) {
	const (
		turbo = "TURBO_HASH=1 npm_lifecycle_event=test npm_package_name=cart "
		nx    = "NX_TASK_HASH=1 NX_TASK_TARGET_TARGET=test NX_TASK_TARGET_PROJECT=cart "
		named = `{"name": "cart"}`
	)
	type files = map[string]string
	for name, c := range map[string]struct {
		env    string
		files  files
		cached bool
	}{
		"outside a task":       {"", files{"turbo.json": `{}`}, false},
		"Turborepo's default":  {turbo, files{"turbo.json": `{"tasks": {"test": {}}}`}, true},
		"turned off":           {turbo, files{"turbo.jsonc": `{"tasks": {"test": {"cache": false,}}} // ok`}, false},
		"off for another task": {turbo, files{"turbo.json": `{"pipeline": {"lint": {"cache": false}}}`}, true},
		"a package's entry":    {turbo, files{"turbo.json": `{"tasks": {"test": {"cache": false}, "cart#test": {}}}`}, true},
		"a package's file": {turbo, files{
			"turbo.json": `{"tasks": {"test": {"cache": false}}}`, "cart/turbo.json": `{"tasks": {"test": {"cache": true}}}`,
		}, true},
		"called by a cached task": {turbo, files{
			"turbo.json":        `{"tasks": {"test": {"cache": false}, "check": {}}}`,
			"cart/package.json": `{"scripts": {"check": "npm run all", "all": "npm run test", "test": "jest"}}`,
		}, true},
		"called by a script that is no task": {turbo, files{
			"turbo.json": `{"tasks": {"test": {"cache": false}}}`, "cart/package.json": `{"scripts": {"all": "npm run test"}}`,
		}, false},
		"read only":         {turbo + "TURBO_CACHE=local:r", nil, false},
		"forced":            {turbo + "TURBO_CACHE=local:r TURBO_FORCE=true", nil, true},
		"Nx's default":      {nx, files{"nx.json": `{}`, "cart/project.json": named}, false},
		"no project's file": {nx, files{"nx.json": `{}`}, true},
		"a target default":  {nx, files{"nx.json": `{"targetDefaults": {"test": {"cache": true}}}`, "cart/package.json": named}, true},
		"by executor":       {nx, files{"nx.json": `{"targetDefaults": {"nx:run-commands": {"cache": true}}}`, "cart/package.json": named}, true},
		"the project's word": {nx, files{
			"nx.json": `{"targetDefaults": {"test": {"cache": true}}}`, "cart/project.json": `{"targets": {"test": {"cache": false}}}`,
		}, false},
		"skipped": {nx + "NX_SKIP_NX_CACHE=true", nil, false},
	} {
		root := t.TempDir()
		in := checkout.Repo{Root: root, Dir: filepath.Join(root, "cart")}
		if err := os.Mkdir(in.Dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for path, text := range c.files {
			if err := os.WriteFile(filepath.Join(root, path), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, cached := taskcache.Enclosing(in, strings.Fields(c.env)); cached != c.cached {
			t.Errorf("%s: cached is %t", name, cached)
		}
	}
}
