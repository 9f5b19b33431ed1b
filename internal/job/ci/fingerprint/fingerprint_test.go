package fingerprint_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/ci/fingerprint"
	"sickbay/internal/job/process"
)

func TestVariant(t *testing.T) {
	system := runtime.GOOS + "/" + runtime.GOARCH
	for _, c := range []struct {
		job      string
		runtimes fingerprint.Runtimes
		want     string
	}{
		{"", nil, system},
		{"unit", fingerprint.Runtimes{"python": "3.12.4", "go": "1.26.0"}, "unit " + system + " go1.26 python3.12"},
		{"", fingerprint.Runtimes{"node": "22.3.0"}, system + " node22"},
		{"", fingerprint.Runtimes{"java": "21.0.2"}, system + " java21"},
		{"", fingerprint.Runtimes{"java": "1.8.0"}, system + " java1.8"},
	} {
		if got := c.runtimes.Variant(c.job); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTake(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"go.sum":                             "",
		"node_modules/jest/package.json":     `{"version": "29.0.0"}`,
		"app/node_modules/jest/package.json": `{"version": "30.0.0"}`,
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const secret = "s3cr3t-0123456789"
	env := process.Env{
		"TZ=Asia/Tokyo", "NODE_ENV=test", "REGION=eu", "UNLISTED=1",
		"SICKBAY_FINGERPRINT_ENV=REGION, API_TOKEN", "API_TOKEN=" + secret, "APP_ENV=with " + secret,
	}

	in := checkout.Repo{Root: root, Dir: filepath.Join(root, "app")}
	got := fingerprint.Take(t.Context(), in, env, fingerprint.Runtimes{"go": "1.26.0"})

	for key, want := range map[string]string{
		"os":            runtime.GOOS,
		"timeZone":      "Asia/Tokyo",
		"runtime.go":    "1.26.0",
		"runner.jest":   "30.0.0",
		"lock.go.sum":   "e3b0c44298fc1c14",
		"env.NODE_ENV":  "test",
		"env.REGION":    "eu",
		"env.UNLISTED":  "",
		"env.API_TOKEN": "",
	} {
		if got[key] != want {
			t.Errorf("%s is %q, want %q", key, got[key], want)
		}
	}
	for key, value := range got {
		if value == "" || strings.Contains(value, secret) {
			t.Errorf("%s is %q, but no value may be empty or hold a secret", key, value)
		}
	}
}
