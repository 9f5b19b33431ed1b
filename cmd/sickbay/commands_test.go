package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// These are the commands that scripts can use, besides testscript's own.

// exits CODE COMMAND... runs a command, which must exit with exactly that code.
// Each command starts the count of cues anew.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.RemoveAll(ts.Getenv("CALLS")))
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
	if args[0] != "git" {
		skipScriptIfShort(ts)
	}
	if _, err := exec.LookPath(args[0]); err == nil || filepath.IsAbs(args[0]) && errors.Is(err, os.ErrPermission) { // a library is not executable
		if (args[0] == "rspec" || args[0] == "rake") && !hasGems() {
			lacks(ts, "one of the gems that go with RSpec and Minitest")
		}
		return
	}
	lacks(ts, args[0])
}

var hasGems = sync.OnceValue(func() bool {
	const gems = "activesupport bundler minitest-hooks minitest-reporters rspec_junit_formatter rspec-retry simplecov"
	return exec.CommandContext(context.Background(), "ruby", "-e", "%w["+gems+"].each { gem _1 }").Run() == nil
})

// skipScriptIfShort keeps "go test -short" to the scripts that start no runner.
func skipScriptIfShort(ts *testscript.TestScript) {
	if testing.Short() {
		ts.Value("T").(testscript.T).Skip(shortSkips)
	}
}

func lacks(ts *testscript.TestScript, what string) {
	if os.Getenv("CI") != "" {
		ts.Fatalf("%s is missing", what)
	}
	ts.Value("T").(testscript.T).Skip(what + " is missing; see scripts/tools")
}

// module makes the script's folder a Go module, with a package through which tests fail on cue.
func module(ts *testscript.TestScript, _ bool, _ []string) {
	skipScriptIfShort(ts)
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
	path := os.Getenv("CALLS") + "/" + name
	os.MkdirAll(os.Getenv("CALLS"), 0o700)
	calls, _ := os.ReadFile(path)
	os.WriteFile(path, append(calls, 'x'), 0o600)
	when := os.Getenv(name)
	return when == "always" || strings.Contains(","+when+",", ","+strconv.Itoa(len(calls)+1)+",")
}
`), 0o600))
}

// ran CUE[=TIMES]... checks that the last command called exactly these cues, once each unless it says otherwise.
func ran(ts *testscript.TestScript, _ bool, args []string) {
	var got []string
	files, _ := filepath.Glob(filepath.Join(ts.Getenv("CALLS"), "*"))
	for _, file := range files {
		name := filepath.Base(file)
		if times := len(ts.ReadFile(file)); times != 1 {
			name += "=" + strconv.Itoa(times)
		}
		got = append(got, name)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(args))) {
		ts.Fatalf("what ran is %s", strings.Join(got, " "))
	}
}

// packages FOLDER gives the script's folder the node_modules of a folder in .tools.
func packages(ts *testscript.TestScript, _ bool, args []string) {
	modules := filepath.Join(ts.Getenv("ROOT"), ".tools", args[0], "node_modules")
	needs(ts, false, []string{filepath.Join(modules, "..", "installed.json")})
	ts.Check(os.Symlink(modules, ts.MkAbs("node_modules")))
}

// maven has mvn use the repository in .tools. It splits its options at spaces, which the checkout's path may have.
func maven(ts *testscript.TestScript, _ bool, _ []string) {
	repository, link := filepath.Join(ts.Getenv("ROOT"), ".tools/m2"), filepath.Join(ts.Getenv("TMPDIR"), "m2")
	needs(ts, false, []string{"mvn"})
	needs(ts, false, []string{filepath.Join(repository, "pins")})
	ts.Check(os.Symlink(repository, link))
	ts.Setenv("MAVEN_OPTS", "-Dmaven.repo.local="+link)
}

// capture NAME PATTERN sets a variable to the first group that a pattern matches in the last command's output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	m := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if m == nil {
		ts.Fatalf("the output has no match for %s", args[1])
	}
	ts.Setenv(args[0], m[1])
}

// junit FILE TEST... writes a report of the class shop.CartTest. A test whose name ends in ! failed.
func junit(ts *testscript.TestScript, _ bool, args []string) {
	report := []byte(`<testsuite name="shop.CartTest">`)
	for _, test := range args[1:] {
		name, failed := strings.CutSuffix(test, "!")
		if report = fmt.Appendf(report, `<testcase classname="shop.CartTest" time="0.25" name="%s">`, name); failed {
			report = fmt.Appendf(report, `<failure message="%s broke %s"/>`, name, ts.Getenv("SAYING"))
		}
		report = append(report, "</testcase>"...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), append(report, "</testsuite>"...), 0o600))
}

// commit commits all that is in the script's folder, on the branch main of a repository that it makes if need be.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", "git init -q -b main && git add -A && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m next"))
}
