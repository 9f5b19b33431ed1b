package report_test

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/report"
	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/scan"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

// A sample is a case from the tests of one reader.
type sample struct {
	name, format string
	data         []byte
	want         string
}

func samples(tb testing.TB) (all []sample) {
	tb.Helper()
	paths, _ := filepath.Glob("*/testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for i := 0; i+1 < len(archive.Files); i += 2 {
			if want := string(archive.Files[i+1].Data); !strings.HasPrefix(want, "unreadable") {
				all = append(all, sample{path + "/" + archive.Files[i].Name, filepath.Dir(filepath.Dir(path)), archive.Files[i].Data, want})
			}
		}
	}
	if len(all) < 100 {
		tb.Fatalf("found only %d samples", len(all))
	}
	return all
}

func TestFormatIsToldFromContentInAnyEncoding(t *testing.T) {
	for _, s := range samples(t) {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(s.data)
		for how, data := range map[string][]byte{"UTF-8": s.data, "UTF-8 with a mark": append([]byte("\uFEFF"), s.data...), "UTF-16": utf16} {
			if got := reporttest.Describe(report.Read(bytes.NewReader(data))); got != s.want {
				t.Errorf("%s in %s reads as\n%s\nwant\n%s", s.name, how, got, s.want)
			}
		}
	}
}

func TestDeclaredEncoding(t *testing.T) {
	const body = `<testsuite><testcase name="süß"/></testsuite>`
	latin1, _ := charmap.ISO8859_1.NewEncoder().String(body)
	for declaration, text := range map[string]string{"ISO-8859-1": latin1, "utf-16": body, "no-such-encoding": body} {
		r, err := report.Read(strings.NewReader(`<?xml version='1.0' encoding='` + declaration + `'?>` + text))
		if err != nil || r.Results[0].Title() != "süß" {
			t.Errorf("declared as %s: %s", declaration, reporttest.Describe(r, err))
		}
	}
}

// Every format but go test's has an end marker. No report in them can be made green by a cut.
func TestCuttingShortNeverHelps(t *testing.T) {
	green := func(r result.Report, err error) bool {
		ran := false
		for _, res := range r.Results {
			if res.Fails() {
				return false
			}
			ran = ran || res.Outcome != result.Skipped
		}
		return err == nil && ran && len(r.Errors) == 0
	}
	for _, s := range samples(t) {
		// A TAP plan that comes first marks no end: what follows the last point can be cut unseen.
		if s.format == "gotest" || s.format == "tap" && !bytes.HasPrefix(s.data[bytes.LastIndexByte(bytes.TrimSpace(s.data), '\n')+1:], []byte("1..")) ||
			green(report.Read(bytes.NewReader(s.data))) {
			continue
		}
		for size := 0; size < len(s.data); size += 1 + len(s.data)/60 {
			if green(report.Read(bytes.NewReader(s.data[:size]))) {
				t.Errorf("%s is green when cut to %q", s.name, s.data[:size])
			}
		}
	}
}

func TestForeignFiles(t *testing.T) {
	for _, text := range []string{
		`<?xml version="1.0"?><checkstyle/>`, `<!DOCTYPE html><html></html>`, `{"name": "shop"}`, `{"config": {}}`, `[{"a": 1}]`,
		"ok  \tshop/cart\t0.1s\n", "mode: set\n", "\x89PNG\r\n",
	} {
		if _, err := report.Read(strings.NewReader(text)); !errors.Is(err, scan.ErrForeign) {
			t.Errorf("%q: got %v, want it refused as foreign", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := report.Read(io.LimitReader(bytes.NewReader(data), scan.MaxText))
		if err != nil && len(r.Results) > 0 {
			t.Errorf("got results beside the error %v", err)
		}
	})
}
