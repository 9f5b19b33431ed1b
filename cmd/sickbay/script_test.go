package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"sickbay/internal/cli"

	"github.com/rogpeppe/go-internal/testscript"
)

// today is a Monday. A script sets $NOW for another time.
var today = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sickbay": func() {
		now, err := time.Parse(time.RFC3339, os.Getenv("NOW"))
		if err != nil {
			now = today
		}
		os.Exit(cli.Main(context.Background(), os.Args[1:], cli.System{
			Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ(), Now: func() time.Time { return now },
		}))
	}})
}

// TestScripts runs testdata/script, in which sickbay meets real runners.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := strings.Join([]string{filepath.Join(root, ".tools/venv/bin"), filepath.Join(root, ".tools/bin")}, string(os.PathListSeparator))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			// The first folder holds the sickbay under test.
			own, rest, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			env.Setenv("PATH", strings.Join([]string{own, path, rest}, string(os.PathListSeparator)))
			env.Values["T"] = env.T()
			env.Setenv("ROOT", root)
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("GOTOOLCHAIN", "local")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "quarantine": quarantine, "needs": needs, "module": module,
		},
	})
}

// exits CODE COMMAND... runs a command, which must exit with exactly that code.
// Each command starts the count of cues anew.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.RemoveAll(filepath.Join(ts.Getenv("WORK"), "calls")))
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// quarantine TEST [KEY=VALUE...] ... writes a manifest with an entry for each test or tag.
func quarantine(ts *testscript.TestScript, _ bool, args []string) {
	entries := []map[string]string{}
	for _, arg := range args {
		if key, value, ok := strings.Cut(arg, "="); ok {
			entries[len(entries)-1][key] = value
			continue
		}
		kind := "test"
		if arg[0] == '@' {
			kind = "tag"
		}
		entries = append(entries, map[string]string{
			kind: arg, "owner": "@shop/cart", "issue": "SHOP-412", "reason": "Times out", "expiresOn": "2030-02-06",
		})
	}
	data, err := json.Marshal(map[string]any{"entries": entries})
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("test-quarantine.json"), data, 0o600))
}

// needs PROGRAM skips the script if a program is missing, but never in CI.
func needs(ts *testscript.TestScript, _ bool, args []string) {
	if _, err := exec.LookPath(args[0]); err == nil {
		return
	}
	if os.Getenv("CI") != "" {
		ts.Fatalf("%s is missing", args[0])
	}
	ts.Value("T").(testscript.T).Skip(args[0] + " is missing; see scripts/tools")
}

// module makes the script's folder a Go module, with a package through which tests fail on cue.
func module(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.MkdirAll(ts.MkAbs("cue"), 0o700))
	ts.Check(os.WriteFile(ts.MkAbs("go.mod"), []byte("module shop\n\ngo 1.26\n"), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("cue/cue.go"), []byte(`package cue

import (
	"os"
	"strconv"
	"strings"
)

// On reports whether $NAME is "always", or lists the number of this call, as in "1,3".
// Calls are counted across processes, in a file that the script can look at.
func On(name string) bool {
	path := os.Getenv("WORK") + "/calls/" + name
	os.MkdirAll(os.Getenv("WORK")+"/calls", 0o700)
	calls, _ := os.ReadFile(path)
	os.WriteFile(path, append(calls, 'x'), 0o600)
	when := os.Getenv(name)
	return when == "always" || strings.Contains(","+when+",", ","+strconv.Itoa(len(calls)+1)+",")
}
`), 0o600))
}
