package arming_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/arming"
)

// arm makes one change of each kind, with a shim for env, and returns the armed environment and its record.
func arm(t *testing.T, users ...string) (process.Env, arming.Armed) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "it's a folder")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	a := arming.New(folder, checkout.Repo{}, append(users, "PATH="+os.Getenv("PATH")), nil)
	a.Prepend("OPTIONS", `-r "$a b"`, " ")
	a.Append("FOLDERS", "/ours", ":")
	a.Set("CACHE", "off")
	a.Shim("env")
	env, err := a.Finish()
	if err != nil {
		t.Fatal(err)
	}
	record, err := arming.Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	return env, record
}

func TestDisarmingTakesOutOnlyWhatWasAdded(t *testing.T) {
	armed, record := arm(t, "FOLDERS=/a:/ours-too", "CACHE=on")
	if got := armed.Get("FOLDERS") + " " + armed.Get("CACHE"); got != "/a:/ours-too:/ours off" {
		t.Fatalf("armed, the variables are %q", got)
	}
	for _, c := range []struct{ script, name, want string }{
		{"", "FOLDERS", "/a:/ours-too"},
		{"", "CACHE", "on"},
		{"", "PATH", os.Getenv("PATH")},
		{"FOLDERS=/b:/ours:/ours::/c", "FOLDERS", "/b::/c"},
		{"FOLDERS=/b", "FOLDERS", "/b"},
		{`OPTIONS=-v -r "$a b" -w`, "OPTIONS", "-v -w"},
		{"CACHE=remote", "CACHE", "remote"},
	} {
		if got := record.Disarm(armed.With(c.script)).Get(c.name); got != c.want {
			t.Errorf("after %q, %s is %q, want %q", c.script, c.name, got, c.want)
		}
	}
	for _, variable := range arming.DisarmOuter(armed) {
		if strings.HasPrefix(variable, "OPTIONS=") || strings.HasPrefix(variable, arming.Variable+"=") {
			t.Errorf("%s is left, although the user had not set it", variable)
		}
	}
}

func TestAShimPutsBackWhatAWrapperDropped(t *testing.T) {
	armed, _ := arm(t)
	seenUnder := func(variables ...string) []string {
		cmd := exec.CommandContext(t.Context(), armed.Find("env"))
		cmd.Env = variables
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(string(out), "\n")
	}

	seen := seenUnder("OPTIONS=-v", "CACHE=remote")
	for _, want := range []string{`OPTIONS=-r "$a b" -v`, "FOLDERS=/ours", "CACHE=remote"} {
		if !slices.Contains(seen, want) {
			t.Errorf("the program lacks %s: %q", want, seen)
		}
	}
	if seen := seenUnder("BATS_TEST_NAME=adds", "FOLDERS=/a"); !slices.Contains(seen, "FOLDERS=/a") {
		t.Errorf("a program that a test started was armed: %q", seen)
	}
}

func TestOnlyAnEnvironmentWithinTheCommandIsALabel(t *testing.T) {
	armed, record := arm(t, "TOX_ENV_NAME=outer")
	if got := record.Label(armed); got != "" {
		t.Errorf("the label is %q, from before the command", got)
	}
	if got := record.Label(armed.With("NOX_CURRENT_SESSION=tests-3.12")); got != "tests-3.12" {
		t.Errorf("the label is %q", got)
	}
}
