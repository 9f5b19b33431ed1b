package checkout_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/checkout"
)

func TestFetchFromAPrivateRepository(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, token, _ := r.BasicAuth(); token != "made-up" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()

	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("no_proxy", "*")
	setUp := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q -b main origin
		git -C origin -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first
		git init -q clone; git -C clone remote add origin "$0/origin"; git -C origin rev-parse HEAD`, server.URL)
	setUp.Dir = dir
	head, err := setUp.Output()
	if err != nil {
		t.Fatal(err)
	}
	clone, err := checkout.Find(filepath.Join(dir, "clone"))
	if err != nil {
		t.Fatal(err)
	}

	t.Setenv("SICKBAY_GITHUB_TOKEN", "made-up")
	t.Setenv("GITHUB_SERVER_URL", "https://github.example.com")
	if got := clone.Fetch(t.Context(), "refs/heads/main"); got != "" {
		t.Error("the token went to a host that is not the job's GitHub")
	}
	t.Setenv("GITHUB_SERVER_URL", server.URL)
	if got, want := clone.Fetch(t.Context(), "refs/heads/main"), strings.TrimSpace(string(head)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
