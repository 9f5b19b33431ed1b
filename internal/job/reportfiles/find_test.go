package reportfiles_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/reportfiles"
)

// loadTitles finds and loads arguments as a command does, and returns the titles of the results, or else the error.
func loadTitles(in checkout.Repo, args string) string {
	var arguments [][]reportfiles.File
	for arg := range strings.FieldsSeq(args) {
		files, err := reportfiles.Find(in, arg)
		if err != nil {
			return err.Error()
		}
		arguments = append(arguments, files)
	}

	report, err := reportfiles.Load(in, strings.NewReader("1..1\nok piped\n"), arguments...)
	if err != nil {
		return filepath.ToSlash(err.Error())
	}
	var titles []string
	for _, r := range report.Results {
		titles = append(titles, r.Title())
	}
	return strings.Join(titles, " ")
}

func TestFindAndLoad(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"out/a.tap":                            "1..1\nok a\n",
		"out/deep/b.txt":                       "1..1\nok b\n",
		"out/build.log":                        "compiling",
		"out/" + checkout.OwnFolder + "/c.tap": "1..1\nok c\n",
		"odd[1].tap":                           "1..1\nok odd\n",
		"logs/build.log":                       "compiling",
		"broken/report.xml":                    "compiling",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	const (
		foreign = ": it is not a test report in a format that sickbay reads"
		missing = ": there is no report there; check the path, and that the runner wrote one"
	)
	for _, c := range []struct{ name, args, want string }{
		{"a folder, without its log or sickbay's own files", "out", "a b"},
		{"a pattern", "out/**/*.tap", "a"},
		{"a name that looks like a pattern", "odd[1].tap", "odd"},
		{"a file that is named twice", "out/a.tap out", "a b"},
		{"standard input", "-", "piped"},
		{"no such file", "none.xml", "none.xml" + missing},
		{"no match", "*.xml", "*.xml" + missing},
		{"a folder with no report", "logs", "logs/build.log" + foreign + ", nor is any file beside it"},
		{"a file that is named like a report", "broken", "broken/report.xml" + foreign + `: it starts with "compiling"`},
		{"a log that is asked for", "out out/build.log", "out/build.log" + foreign + `: it starts with "compiling"`},
	} {
		if got := loadTitles(checkout.Repo{Root: root, Dir: root}, c.args); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
