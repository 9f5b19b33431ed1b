package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/ctrf"
	"sickbay/internal/report/cucumber"
	"sickbay/internal/report/gojson"
	"sickbay/internal/report/jest"
	"sickbay/internal/report/junit"
	"sickbay/internal/report/mocha"
	"sickbay/internal/report/nunit"
	"sickbay/internal/report/playwright"
	"sickbay/internal/report/rspecjson"
	"sickbay/internal/report/scan"
	"sickbay/internal/report/tap"
	"sickbay/internal/report/testng"
	"sickbay/internal/report/trx"
	"sickbay/internal/report/xunit"
)

// A reader turns one whole document, in UTF-8, into a report.
type reader func(io.Reader) (result.Report, error)

var errEmpty = errors.New("it is empty; the runner may have been stopped before it wrote anything")

var byRoot = map[string]reader{
	"testsuites": junit.Read, "testsuite": junit.Read,
	"TestRun":    trx.Read,
	"test-run":   nunit.Read,
	"assemblies": xunit.Read, "assembly": xunit.Read,
	"testng-results": testng.Read,
}

// byKey holds the top-level keys that only one JSON format has.
var byKey = map[string]reader{
	"config": playwright.Read, "suites": playwright.Read,
	"testResults": jest.Read, "numTotalTestSuites": jest.Read, "numFailedTestSuites": jest.Read, "coverageMap": jest.Read,
	"tests": mocha.Read, "passes": mocha.Read, "failures": mocha.Read,
	"examples": rspecjson.Read, "messages": rspecjson.Read,
	"results": ctrf.Read, "reportFormat": ctrf.Read,
}

var (
	goEvent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\{("\w+": ?"[^"\n]*", ?)*"Action": ?"`) })
	tapLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(TAP version \d+\s*$|1\.\.\d+\s*(#.*)?$|(not )?ok( \d| -|\r?$)|Bail out!)`)
	})
)

// detect picks the reader for a report that starts with head.
func detect(head []byte) (reader, error) {
	head = bytes.TrimSpace(head)
	if len(head) == 0 {
		return nil, errEmpty
	}
	if head[0] == '<' {
		return detectXML(head)
	}
	read, err := detectJSON(head)
	switch {
	case read != nil:
		return read, nil
	// These two are lines, and may follow other output.
	case goEvent().Match(head):
		return gojson.Read, nil
	case tapLine().Match(head):
		return tap.Read, nil
	}
	return nil, err
}

func detectXML(head []byte) (reader, error) {
	x := scan.NewXML(bytes.NewReader(head))
	root := x.Root()
	if read := byRoot[root]; read != nil {
		return read, nil
	}
	if root == "" {
		return nil, x.Close()
	}
	return nil, fmt.Errorf("%w: its root element is <%.40s>", scan.ErrForeign, root)
}

func detectJSON(head []byte) (reader, error) {
	j := scan.NewJSON(bytes.NewReader(head))
	switch inside := bytes.TrimSpace(head[1:]); {
	case head[0] == '[' && (len(inside) == 0 || inside[0] == '{' || inside[0] == ']'):
		return cucumber.Read, nil
	case head[0] != '{':
		line, _, _ := bytes.Cut(head, []byte("\n"))
		return nil, fmt.Errorf("%w: it starts with %.40q", scan.ErrForeign, line)
	}
	for key := range j.Object() {
		if read := byKey[key]; read != nil {
			return read, nil
		}
	}
	if err := j.Close(); err != nil && len(head) < headSize/2 && !errors.Is(err, scan.ErrTrailing) {
		return nil, err
	}
	return nil, fmt.Errorf("%w: it is JSON, but has the keys of no known runner", scan.ErrForeign)
}
