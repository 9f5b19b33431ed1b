package inforce_test

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/inforce"
	"sickbay/internal/job/process"
	"sickbay/internal/job/userfile"
)

// lookupIn returns a lookup in a repository called "shop", which has one manifest, at a path from its root.
func lookupIn(t *testing.T, path, text, namedSuite string) inforce.Lookup {
	t.Helper()
	root := t.TempDir()
	if err := userfile.Write(filepath.Join(root, path), []byte(text)); err != nil {
		t.Fatal(err)
	}
	return inforce.Lookup{
		Repo:       checkout.Repo{Root: root, Dir: root},
		Now:        time.Now,
		NamedSuite: namedSuite,
		Suite:      func(context.Context) string { return cmp.Or(namedSuite, "shop") },
	}
}

func TestSuites(t *testing.T) {
	const (
		listsNone   = `{"entries": []}`
		listsOthers = `{"policy": {"suites": ["api", "web"]}, "entries": [{"test": "pays", "suite": "web"}]}`
		listsItself = `{"policy": {"suites": ["shop", "web"]}, "entries": [{"test": "pays", "suite": "web"}]}`
	)
	tests := []struct {
		name, manifest, namedSuite string
		env                        process.Env
		wantSuite, wantForEntries  string
	}{
		{name: "a manifest that knows no suites", manifest: listsNone, namedSuite: "web"},
		{name: "a named suite", manifest: listsOthers, namedSuite: "web", wantSuite: "web", wantForEntries: "web"},
		{name: "the repository's own", manifest: listsItself, wantSuite: "shop"},
		{name: "a person who names none", manifest: listsOthers},
		{name: "a job that names none", manifest: listsOthers, env: process.Env{"GITHUB_ACTIONS=true"}, wantSuite: "shop"},
	}
	for _, test := range tests {
		lookup := lookupIn(t, manifest.FileName, test.manifest, test.namedSuite)
		lookup.Env = test.env
		m, err := lookup.Load()
		if err != nil {
			t.Fatal(err)
		}

		if got := lookup.SuiteOf(t.Context(), m); got != test.wantSuite {
			t.Errorf("%s: the entries of %q apply, want %q", test.name, got, test.wantSuite)
		}
		if got := lookup.SuiteForEntries(); got != test.wantForEntries {
			t.Errorf("%s: a new entry is for %q, want %q", test.name, got, test.wantForEntries)
		}
	}
}

func TestOnlyANamedManifestMustBeThere(t *testing.T) {
	lookup := lookupIn(t, filepath.Join("web", manifest.FileName), "{}", "")
	lookup.Repo.Dir = filepath.Join(lookup.Repo.Root, "web")

	snapshot, err := lookup.Snapshot(t.Context())
	if err != nil || len(snapshot.Warnings) != 1 || !strings.Contains(snapshot.Warnings[0], "here is not read") {
		t.Errorf("with none at the root: got the warnings %q and the error %v", snapshot.Warnings, err)
	}

	lookup.NamedFile = "typo.json"
	if _, err := lookup.Snapshot(t.Context()); err == nil || !strings.Contains(err.Error(), "no manifest at typo.json") {
		t.Errorf("with a named one that is missing: got %v", err)
	}
}
