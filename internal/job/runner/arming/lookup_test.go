package arming_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/arming"
)

// manager is a version manager's shim, set to the system's version: it starts the first tool on PATH outside its like.
const manager = `IFS=:
for folder in $PATH; do
	case $folder in */shims) continue ;; esac
	[ ! -x "$folder/tool" ] || exec "$folder/tool"
done
exit 127`

func TestAShimStartsWhatItsNameWouldHaveMeant(t *testing.T) {
	root := t.TempDir()
	for folder, script := range map[string]string{
		"system": "echo system", "own": "echo own", "pyenv/shims": manager, "asdf/shims": manager,
	} {
		if err := os.MkdirAll(filepath.Join(root, folder), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, folder, "tool"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}

	for _, c := range []struct{ path, script, want string }{
		{"@/system", "tool", "system"},
		{"own:@/system", "tool", "own"},
		{"@/later:@/system", "/bin/ln -s own later && tool", "own"},
		{"@/system", "PATH=$PATH:$PATH tool", "system"},
		{"@/system", `PATH=own "$(command -v tool)"`, "system"},
		{"@/pyenv/shims:@/system", "tool", "system"},
		{"@/system:/usr/bin:/bin", `"$(dirname "$(command -v tool)")/../own/tool"`, "own"},
		{"/usr/bin:/bin", "env log.level=1 program=2 printenv log.level program", "1\n2"},
		{"@/pyenv/shims:@/asdf/shims:@/pyenv/shims:@/system", "tool", "system"},
		{"@/pyenv/shims", "tool || echo $?", "127"},
	} {
		folder := filepath.Join(t.TempDir(), "it's a [folder]")
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		a := arming.New(folder, checkout.Repo{}, process.Env{"PATH=" + strings.ReplaceAll(c.path, "@", root)}, nil)
		a.Command = []string{"sh", "-c", c.script}
		a.Shim("tool")
		a.Shim("printenv")
		env, err := a.Finish()
		if err != nil {
			t.Fatal(err)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", c.script)
		cmd.Dir = root
		cmd.Env = env
		out, err := cmd.Output()
		cancel()
		if got := strings.TrimSpace(string(out)); got != c.want {
			t.Errorf("%s on %s: got %q and %v, want %q", c.script, c.path, got, err, c.want)
		}
	}
}
