package codedigest_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/codedigest"
	"sickbay/internal/job/workcopy"
)

func digestOf(t *testing.T, folder string, contents map[string]string) string {
	t.Helper()
	var files []workcopy.ProjectFile
	for name, content := range contents {
		path := filepath.Join(folder, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		files = append(files, workcopy.ProjectFile{Name: name, Path: path})
	}
	digest, err := codedigest.Of(files, map[string]bool{"docs/doctests.md": true})
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

func TestWhichFilesAreCode(t *testing.T) {
	project := map[string]string{
		"setup.py":    "open('README.md')",
		"src/lib.rs":  "// See CHANGELOG.md\n#![doc = include_str!(\"../USAGE.md\")]",
		"web/help.go": "package web\n//go:embed pages\nvar pages embed.FS",
	}
	folder := t.TempDir()
	before := digestOf(t, folder, project)

	for name, isCode := range map[string]bool{
		"README.md": false, "CHANGELOG.md": false, "LICENSE": false, "docs/guide.rst": false, "docs/flow.png": false,
		"tests/README.md": false, "run.log": false, "note.json": false,
		"USAGE.md": true, "web/pages/a.md": true, "docs/doctests.md": true, "tests/input.md": true, "testdata/README.md": true,
		"requirements.txt": true, "prices.csv": true, "logo.png": true, "__init__.py": true, "license.py": true,
	} {
		with := maps.Clone(project)
		with[name] = ""
		if changed := digestOf(t, folder, with) != before; changed != isCode {
			t.Errorf("a new %s changes the digest: %t", name, changed)
		}
	}
}
