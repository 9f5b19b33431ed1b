package bun

import (
	"bytes"
	"encoding/xml"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/report/junit"
	"sickbay/internal/report/scan"
)

// readReport fills in a run from its JUnit report.
func (f *finishedRun) readReport(repo checkout.Repo, path string) {
	report, files, err := parseReport(path)
	if err != nil {
		f.incomplete = true
		f.fail("", "Bun's report could not be read", err.Error())
		return
	}
	reportfiles.Locate(repo, report.Results)
	f.Results = report.Results
	f.Errors = report.Errors
	for _, r := range f.Results {
		// A test that was declared as skipped, or that a pattern left out, has taken no time at all.
		r.SelfSkipped = r.Outcome == result.Skipped && r.Attempts[0].Duration > 0
	}

	for _, file := range files {
		scope := repo.Locate(file.Name)
		f.files = append(f.files, scope)
		for _, test := range file.hitByStrayErrors(repo.Abs(file.Name)) {
			message := test.Name + " was hit by an uncaught error from outside its own lines, which may be another test's"
			f.fail(scope, message, scan.Clip(test.Failure.Text))
		}
	}
}

// parseReport returns the results in a report, and the outline of each file.
func parseReport(path string) (result.Report, []outline, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return result.Report{}, nil, err
	}
	report, err := junit.Read(bytes.NewReader(data))
	if err != nil {
		return result.Report{}, nil, err
	}
	var root outline
	err = xml.Unmarshal(bytes.Map(asXMLAllows, data), &root)
	return report, root.Suites, err
}

// asXMLAllows replaces what a test may put in a message, and a strict reader refuses.
func asXMLAllows(r rune) rune {
	if r < ' ' || r == 0xFFFE || r == 0xFFFF {
		return ' '
	}
	return r
}

// An outline is a file, a group or a test, with what results do not keep.
type outline struct {
	Name    string    `xml:"name,attr"`
	Line    int       `xml:"line,attr"`
	Suites  []outline `xml:"testsuite"`
	Tests   []outline `xml:"testcase"`
	Failure struct {
		Uncaught bool   `xml:"uncaught,attr"`
		Text     string `xml:",chardata"`
	} `xml:"failure"`
}

// descendants returns all the groups and tests in a file or a group.
func (o outline) descendants() []outline {
	all := slices.Concat(o.Tests, o.Suites)
	for _, suite := range o.Suites {
		all = append(all, suite.descendants()...)
	}
	return all
}

// hitByStrayErrors returns the tests of a file that failed of an uncaught error which is not plainly their own.
//
// Bun books such an error to whichever test is running. Without that test the error may come too late to be seen,
// so no run could show whose it was.
func (o outline) hitByStrayErrors(path string) []outline {
	all := o.descendants()
	return slices.DeleteFunc(slices.Clone(all), func(test outline) bool {
		isTest := test.Line > 0 // The reader makes errors of the cases that have no line.
		return !isTest || !test.Failure.Uncaught || test.threwInOwnLines(o.Name, endOfCall(path, test.Line), all)
	})
}

// threwInOwnLines reports whether a test's stack has a frame from its own start on, and before both
// the end that is given and the start of the next in its file.
func (o outline) threwInOwnLines(file string, end int, all []outline) bool {
	startingHere := 0
	for _, other := range all {
		if other.Line > o.Line {
			end = min(end, other.Line)
		}
		if other.Line == o.Line && len(other.Tests)+len(other.Suites) == 0 {
			startingHere++
		}
	}
	if startingHere > 1 {
		return false // The rows of test.each share their lines.
	}

	frame := regexp.MustCompile(`(?m)^\s+at (?:.*[ (])?` + regexp.QuoteMeta(file) + `:(\d+):`)
	return slices.ContainsFunc(frame.FindAllStringSubmatch(o.Failure.Text, -1), func(match []string) bool {
		line, _ := strconv.Atoi(match[1]) // One that is too large is in no test.
		return o.Line <= line && line < end
	})
}

// endOfCall returns the number of the first line after the call that starts on a line, going by indentation.
// What follows a test, such as a helper or a hook, is no part of it.
func endOfCall(path string, start int) int {
	source, _ := os.ReadFile(path) // Of a file that cannot be read, only the test's first line counts.
	lines := strings.Split(string(source), "\n")
	if start > len(lines) {
		return start + 1
	}
	for i, line := range lines[start:] {
		text := strings.TrimSpace(line)
		goesOn := text == "" || strings.HasPrefix(text, "//") || strings.ContainsAny(text[:1], ")]}`")
		if !goesOn && indentOf(line) <= indentOf(lines[start-1]) {
			return start + i + 1
		}
	}
	return len(lines) + 1
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
