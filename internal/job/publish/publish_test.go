package publish

import (
	"path/filepath"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/manifest"
)

func TestParseIssue(t *testing.T) {
	const site = "https://git.example.com"
	// An address that is refused has no repository and no number.
	tests := []struct{ address, repository, number string }{
		{site + "/acme/shop/issues/412", "acme/shop", "412"},
		{site + "/acme/shop/pull/7#comment", "acme/shop", "7"},
		{site + ".example.org/acme/shop/issues/412", "", ""},
		{site + "/acme/../issues/412", "", ""},
		{"SHOP-412", "", ""},
	}
	for _, test := range tests {
		repository, number, ok := parseIssue(site, test.address)
		if repository != test.repository || number != test.number || ok != (number != "") {
			t.Errorf("%s: got %q, %q, %v", test.address, repository, number, ok)
		}
	}
}

func TestLocatesAMessageInTheManifest(t *testing.T) {
	root := t.TempDir()
	file := manifest.File{Path: filepath.Join(root, "web", "q.json"), Name: "../q.json"}
	locator := NewSourceLocator(t.Context(), checkout.Repo{Root: root, Dir: root}, file)

	tests := []struct {
		message, file string
		line          int
	}{
		{"../q.json:12: the entry has expired", "web/q.json", 12},
		{"../q.json: it is too large", "web/q.json", 0},
		{"pays failed", "", 0},
	}
	for _, test := range tests {
		if file, line := locator.OfMessage(test.message); file != test.file || line != test.line {
			t.Errorf("%q: got %s:%d, want %s:%d", test.message, file, line, test.file, test.line)
		}
	}
}
