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

// readerByRoot holds the reader of each XML format, by the name of its root element.
var readerByRoot = map[string]reader{
	"testsuites":     junit.Read,
	"testsuite":      junit.Read,
	"TestRun":        trx.Read,
	"test-run":       nunit.Read,
	"test-results":   nunit.Read,
	"assemblies":     xunit.Read,
	"assembly":       xunit.Read,
	"testng-results": testng.Read,
}

// readerByKey holds the reader of each JSON format, by the top-level keys that only that format has.
var readerByKey = map[string]reader{
	"config":              playwright.Read,
	"suites":              playwright.Read,
	"testResults":         jest.Read,
	"numTotalTestSuites":  jest.Read,
	"numFailedTestSuites": jest.Read,
	"coverageMap":         jest.Read,
	"tests":               mocha.Read,
	"passes":              mocha.Read,
	"failures":            mocha.Read,
	"examples":            rspecjson.Read,
	"messages":            rspecjson.Read,
	"results":             ctrf.Read,
	"reportFormat":        ctrf.Read,
}

// These match a line that gives away "go test -json", and one that gives away TAP.
var (
	goEvent = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\{("\w+": ?"[^"\n]*", ?)*"Action": ?"`)
	})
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

	read, whyNotJSON := detectJSON(head)
	if read != nil {
		return read, nil
	}

	// The remaining formats are made of lines, which may follow other output.
	if goEvent().Match(head) {
		return gojson.Read, nil
	}
	if tapLine().Match(head) {
		return tap.Read, nil
	}
	return nil, whyNotJSON
}

func detectXML(head []byte) (reader, error) {
	x := scan.NewXML(bytes.NewReader(head))
	root := x.Root()
	if read := readerByRoot[root]; read != nil {
		return read, nil
	}
	if root == "" {
		return nil, x.Close()
	}
	return nil, fmt.Errorf("%w: its root element is <%.40s>", scan.ErrForeign, root)
}

func detectJSON(head []byte) (reader, error) {
	// Cucumber's is the only report that is a list.
	if startsListOfObjects(head) {
		return cucumber.Read, nil
	}
	if head[0] != '{' {
		line, _, _ := bytes.Cut(head, []byte("\n"))
		return nil, fmt.Errorf("%w: it starts with %.40q", scan.ErrForeign, line)
	}

	j := scan.NewJSON(bytes.NewReader(head))
	for key := range j.Object() {
		if read := readerByKey[key]; read != nil {
			return read, nil
		}
	}

	// The head of a long file is cut short, so a syntax error says something only of a short one.
	isWholeFile := len(head) < headSize/2
	err := j.Close()
	if err != nil && isWholeFile && !errors.Is(err, scan.ErrTrailing) {
		return nil, err
	}
	return nil, fmt.Errorf("%w: it is JSON, but has the keys of no known runner", scan.ErrForeign)
}

// startsListOfObjects reports whether head can be the start of a JSON list of objects, which may be empty.
func startsListOfObjects(head []byte) bool {
	inside, isList := bytes.CutPrefix(head, []byte("["))
	if !isList {
		return false
	}
	inside = bytes.TrimSpace(inside)
	return len(inside) == 0 || inside[0] == '{' || inside[0] == ']'
}
