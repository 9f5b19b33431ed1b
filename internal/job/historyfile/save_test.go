package historyfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/historyfile"
	"sickbay/internal/job/userfile"
)

const export = `{"sickbayExport": 1}`

func TestSaveIsWholeOrNothing(t *testing.T) {
	for _, name := range []string{"history.jsonl", "history.jsonl.gz"} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		if err := historyfile.Save(path, strings.NewReader(export)); err != nil {
			t.Fatal(err)
		}

		cut := errors.New("the connection broke")
		if err := historyfile.Save(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(cut))); err == nil {
			t.Errorf("%s: a download that broke was saved", name)
		}

		text, err := userfile.OpenText(checkout.Repo{Dir: dir, Root: dir}, nil, name)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(text)
		if err := errors.Join(err, text.Close()); err != nil || string(got) != export {
			t.Errorf("%s: got %q and the error %v, want the first export", name, got, err)
		}
	}
}

func TestMayReplace(t *testing.T) {
	for content, want := range map[string]bool{"": true, export: true, "SQLite format 3": true, "package main": false} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := historyfile.MayReplace(path); got != want {
			t.Errorf("a file that holds %q: got %v, want %v", content, got, want)
		}
	}
}
