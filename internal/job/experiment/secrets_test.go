package experiment

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTextFilesThatAFailureLeftAreStripped(t *testing.T) {
	folder := t.TempDir()
	files := []struct{ name, text, want string }{
		{"error-context.md", "typed swordfish", "typed [redacted]"},
		{"trace.zip", "\xffswordfish", "\xffswordfish"},
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(folder, f.name), []byte(f.text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := secretsOf([]string{"A_PASSWORD=swordfish"}, nil).inFiles(folder); err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if got, err := os.ReadFile(filepath.Join(folder, f.name)); err != nil || string(got) != f.want {
			t.Errorf("%s: got %q, %v", f.name, got, err)
		}
	}
}
