package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sickbay/internal/cli"
	"sickbay/internal/cli/render"

	"golang.org/x/tools/txtar"
)

// TestRecordedRuns gates reports of real runners, each from a run with one test quarantined.
// The merged report of each must then give the same verdict and counts.
func TestRecordedRuns(t *testing.T) {
	paths, _ := filepath.Glob("testdata/recorded/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no recorded runs")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			dir, facts := unpack(t, path)
			v := gateIn(t, dir, "--trust-reports", "--exit-code", facts["exit code"], "--junit", "merged.xml", "report")
			if passed := v.Verdict == "pass"; passed != (facts["verdict"] == "pass") {
				t.Fatalf("got %+v, want %s", v, facts["verdict"])
			}
			merged, err := os.ReadFile(filepath.Join(dir, "merged.xml"))
			if red := bytes.Contains(merged, []byte("<failure")) || bytes.Contains(merged, []byte("<error")); err != nil || red == (v.Verdict == "pass") {
				t.Errorf("the verdict is %s, but the merged report is: %s %v", v.Verdict, merged, err)
			}
			if again := gateIn(t, dir, "--trust-reports", "merged.xml"); again.Counts != v.Counts || (again.Verdict == "pass") != (v.Verdict == "pass") {
				t.Errorf("the merged report gives %+v, want %+v", again, v)
			}
		})
	}
}

// unpack lays out a recorded run, and returns the "name: value" lines of its comment.
func unpack(t *testing.T, path string) (dir string, facts map[string]string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir, facts = t.TempDir(), map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		facts[name] = value
	}
	manifest := fmt.Appendf(nil, `{"entries": [{"test": %q, "owner": "o", "issue": "i", "reason": "r", "expiresOn": "2030-02-06"}]}`, facts["quarantined"])
	for _, f := range append(archive.Files, txtar.File{Name: "test-quarantine.json", Data: manifest}) {
		if err := os.WriteFile(filepath.Join(dir, f.Name), f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir, facts
}

func gateIn(t *testing.T, dir string, args ...string) (v render.Verdict) {
	t.Helper()
	var stdout bytes.Buffer
	system := cli.System{Stdout: &stdout, Stderr: io.Discard, Now: func() time.Time { return today }}
	code := cli.Main(t.Context(), append([]string{"gate", "-C", dir, "--json"}, args...), system)
	if err := json.Unmarshal(stdout.Bytes(), &v); err != nil || code != map[string]int{"pass": 0, "block": 1, "error": 2}[string(v.Verdict)] {
		t.Fatalf("exit code %d with %s: %v", code, &stdout, err)
	}
	return v
}
