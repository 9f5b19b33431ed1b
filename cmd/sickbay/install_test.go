//go:build linux

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// TestInstall builds sickbay from a clone, packs it as a release does, installs that with the
// action's script, and runs the main job with it outside the checkout. scripts/release tries real archives.
func TestInstall(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	root, _ := filepath.Abs("../..")
	work := t.TempDir()
	env := append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "ROOT="+root, "ARCHIVE=sickbay_linux_"+runtime.GOARCH+".tar.gz")
	pin := mustShell(t, work, `
		mkdir origin release
		tar -C "$ROOT" -c go.mod go.sum action cmd internal examples | tar -C origin -x
		git -C origin init -q && git -C origin add -A && git -C origin -c user.name=a -c user.email=a@example.com commit -qm first
		git clone -q "file://$PWD/origin" clone
		GOBIN="$PWD" go -C clone install ./cmd/sickbay
		tar -c sickbay | gzip -1 > "release/$ARCHIVE"
		cd release && sha256sum "$ARCHIVE" > checksums.txt && sha256sum checksums.txt | cut -c 1-64`, env...)
	releases := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(work, "release"))))
	defer releases.Close()

	const install = `sh "$ROOT/action/install.sh" bin`
	env = append(env, "SICKBAY_RELEASE_URL="+releases.URL)
	if out, err := shell(t, work, install, append(env, "SICKBAY_RELEASE_SHA256=f00")...); err == nil || !strings.Contains(out, "checksums.txt has the SHA-256") {
		t.Errorf("with a wrong pin: got %v: %s", err, out)
	}
	env = append(env, "SICKBAY_RELEASE_SHA256="+pin)
	out := mustShell(t, work, install+`; cp -R clone/examples/shop .; rm -rf clone origin; env -u GITHUB_ACTIONS -u SICKBAY_URL -u SICKBAY_DB bin/sickbay run -C shop -- go test ./...`, env...)
	if !strings.Contains(out, "sickbay: passed") {
		t.Errorf("got %s", out)
	}
	if out, err := shell(t, work, `echo >> "release/$ARCHIVE"; `+install, env...); err == nil || !strings.Contains(out, "tar.gz has the SHA-256") {
		t.Errorf("with a changed archive: got %v: %s", err, out)
	}
}
