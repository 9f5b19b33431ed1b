package reportfiles_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/report/scan"
)

func TestAnOversizeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.xml")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, scan.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	files := []reportfiles.File{{Path: path, Name: "huge.xml"}}
	if _, err := reportfiles.Load(checkout.Repo{}, nil, files); !errors.Is(err, scan.ErrTooLarge) {
		t.Errorf("got %v, want it refused for its size", err)
	}
}
