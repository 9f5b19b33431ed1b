// Package reporttest holds the checks that every report reader must pass.
package reporttest

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"sickbay/internal/core/result"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// A Reader is the Read function of one format.
type Reader func(io.Reader) (result.Report, error)

// Golden runs the cases in testdata/*.txtar. In an archive, each report is
// followed by a file named "want" with what Describe should say of it. Every
// report is read whole, a byte at a time, and with Windows line ends.
func Golden(t *testing.T, read Reader) {
	t.Helper()
	for path, archive := range archives(t) {
		for i := 0; i < len(archive.Files); i += 2 {
			report := archive.Files[i]
			want := &archive.Files[i+1]
			t.Run(filepath.Base(path)+"/"+report.Name, func(t *testing.T) {
				if *update {
					want.Data = []byte(Describe(read(bytes.NewReader(report.Data))))
				}
				compare(t, "whole", want.Data, Describe(read(bytes.NewReader(report.Data))))
				compare(t, "a byte at a time", want.Data, Describe(read(iotest.OneByteReader(bytes.NewReader(report.Data)))))
				if !bytes.HasPrefix(want.Data, []byte("unreadable")) {
					crlf := bytes.ReplaceAll(report.Data, []byte("\n"), []byte("\r\n"))
					compare(t, "with CRLF", want.Data, strings.ReplaceAll(Describe(read(bytes.NewReader(crlf))), `\r`, ""))
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func compare(t *testing.T, how string, want []byte, got string) {
	t.Helper()
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("read %s (-want +got):\n%s", how, diff)
	}
}

// Fuzz checks that no input crashes a reader or gets a malformed report from
// it, starting from the cases of Golden.
func Fuzz(f *testing.F, read Reader) {
	f.Helper()
	for _, archive := range archives(f) {
		for i := 0; i < len(archive.Files); i += 2 {
			f.Add(archive.Files[i].Data)
		}
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		report, err := read(bytes.NewReader(data))
		if err != nil {
			return
		}
		for _, r := range report.Results {
			if len(r.Path) == 0 {
				t.Fatalf("a result in %q has no title", r.Scope)
			}
			if r.Outcome == result.Passed && len(r.Failures()) > 0 {
				t.Errorf("%s passed, but has failures", r)
			}
		}
	})
}

func archives(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		tb.Fatal("no cases in testdata")
	}

	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil || len(archive.Files)%2 != 0 {
			tb.Fatalf("%s must hold pairs of a report and its want: %v", path, err)
		}
		all[path] = archive
	}
	return all
}

// Describe writes what a reader returned, a line for each result and error.
func Describe(report result.Report, err error) string {
	if err != nil {
		return "unreadable: " + err.Error() + "\n"
	}
	var b strings.Builder
	note := func(present bool, format string, args ...any) {
		if present {
			fmt.Fprintf(&b, format, args...)
		}
	}

	for _, r := range report.Results {
		note(true, "%s %q %q", r.Outcome, r.Scope, r.Path)
		note(r.Params != "", " params=%q", r.Params)
		note(r.Ordinal != 0, " ordinal=%d", r.Ordinal)
		note(r.Project != "", " project=%q", r.Project)
		note(r.File != "" || r.Line != 0, " at=%s:%d", r.File, r.Line)
		note(len(r.Tags) > 0, " tags=%v", r.Tags)
		note(len(r.Attempts) != 1, " attempts=%d", len(r.Attempts))
		note(r.Duration() != 0, " %s", r.Duration())
		note(r.Cached, " cached")
		note(r.BySubtests, " by-subtests")
		note(r.FlakyFails, " flaky-fails")
		note(true, "\n")
		for _, f := range r.Failures() {
			note(true, "  %.80q %.80q", f.Message, f.Detail)
			note(f.QuotesSource, " quotes-source")
			note(true, "\n")
		}
	}

	for _, e := range report.Errors {
		note(true, "error %q %s %.80q\n", e.Scope, e.Message, e.Detail)
	}
	note(len(report.FailureCodes) > 0, "failure codes %v\n", report.FailureCodes)
	note(report.CountsFailures, "exit code counts failures\n")
	return b.String()
}
