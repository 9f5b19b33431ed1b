package arming_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/arming"
)

// writeFiles writes programs under a new folder, and returns that folder.
func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestEveryWayToJavaLeadsThroughItsShim(t *testing.T) {
	jdk := writeFiles(t, map[string]string{
		"bin/java": "#!/bin/sh\necho \"java in $JAVA_HOME\"\n", "bin/javac": "#!/bin/sh\necho javac\n", "release": "17\n",
	})
	const useHome = `cat "$JAVA_HOME/release"; "$JAVA_HOME/bin/javac"; "$JAVA_HOME/bin/java"`
	findHomeBy := func(program string) string {
		return `export JAVA_HOME="$(dirname "$(dirname "$(readlink -f "$(command -v ` + program + `)")")")"; `
	}
	throughHome := "17\njavac\nshim\njava in " + jdk

	for _, c := range []struct{ home, script, want string }{
		{jdk, useHome, throughHome},
		{"", findHomeBy("javac") + useHome, throughHome},
		{"", findHomeBy("java") + useHome, throughHome},
		{"", "java", "shim\njava in"},
	} {
		env := process.Env{"PATH=" + jdk + "/bin:" + os.Getenv("PATH"), "JAVA_HOME=" + c.home}
		a := arming.New(t.TempDir(), checkout.Repo{}, env, nil)
		a.ShimJava("echo shim")
		armed, err := a.Finish()
		if err != nil {
			t.Fatal(err)
		}

		cmd := exec.CommandContext(t.Context(), "sh", "-ec", c.script)
		cmd.Env = armed
		out, err := cmd.CombinedOutput()
		if got := strings.TrimSpace(string(out)); err != nil || got != c.want {
			t.Errorf("%s: got %q and %v, want %q", c.script, got, err, c.want)
		}
	}
}

func TestWrappersAreFoundAboveAndBelow(t *testing.T) {
	root := writeFiles(t, map[string]string{"above": "", "web/page": "", "services/cart/beside": "", "node_modules/a/borrowed": ""})
	a := arming.New(t.TempDir(), checkout.Repo{Root: root, Dir: filepath.Join(root, "web")}, nil, nil)
	for name, want := range map[string]bool{"above": true, "beside": true, "borrowed": false, "services": false} {
		if got := a.HasWrapper(name); got != want {
			t.Errorf("%s: found = %t, want %t", name, got, want)
		}
	}
}
