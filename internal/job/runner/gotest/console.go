package gotest

import (
	"bytes"
	"io"
	"strings"

	"sickbay/internal/report/gojson"
)

// A console prints what "go test" would have printed without -json.
type console struct {
	stdout, stderr io.Writer
	verbose        bool
	// hasPackageList means that the command names its packages. go test then ends a failed run with a line of "FAIL".
	hasPackageList bool
	// terse reduces a package that passes to its summary, as go test does when it is given a list of them.
	terse bool

	// queue holds the packages that have text to come, in the order that they began. Only the first prints as it goes.
	queue []*packageText
	// running holds the packages that have not ended, by import path.
	running map[string]*packageText
	failed  bool
}

// A packageText is what one package has to print.
type packageText struct {
	unprinted bytes.Buffer
	// summary is the last line from outside tests.
	summary string
	// tests holds the tests that have begun and have no result line yet, by name.
	tests map[string]*testText
	// lastTest is the name of the test that printed last.
	lastTest string
	done     bool
}

// A testText is what the testing package holds back until a test's result line.
type testText struct {
	held strings.Builder
	// inLog means that the current line comes from t.Log or its like, and is not printed by the test itself.
	inLog bool
	// midLine means that the last event did not end its line.
	midLine bool
}

// newConsole returns a console that prints as go test would for some arguments.
func newConsole(stdout, stderr io.Writer, args arguments) *console {
	verbose := args.isOn("v")
	hasPackageList := len(args.packages) > 0
	printsAsItGoes := verbose || !hasPackageList || args.has("bench") || args.has("fuzz")
	return &console{
		stdout:         stdout,
		stderr:         stderr,
		verbose:        verbose,
		hasPackageList: hasPackageList,
		terse:          !printsAsItGoes,
		running:        map[string]*packageText{},
	}
}

// print takes in one event, and prints all that is then due.
func (c *console) print(e gojson.Line) {
	switch e.Action {
	case "build-output":
		_, _ = io.WriteString(c.stderr, e.Output)
		return
	case gojson.Text:
		_, _ = io.WriteString(c.stdout, e.Output)
		return
	case "build-fail":
		return
	}

	p := c.packageText(e.Package)
	switch {
	case e.Action == "run":
		p.tests[e.Test] = &testText{}
	case e.Action == "output":
		c.addOutput(p, e)
	case e.Ends() && e.Test == "":
		c.endPackage(p, e)
	}
	c.flush()
}

// packageText returns the text of a running package. One that is new joins the queue.
func (c *console) packageText(importPath string) *packageText {
	p := c.running[importPath]
	if p == nil {
		p = &packageText{tests: map[string]*testText{}}
		c.running[importPath] = p
		c.queue = append(c.queue, p)
	}
	return p
}

// endPackage takes in a package's last event.
func (c *console) endPackage(p *packageText, e gojson.Line) {
	delete(c.running, e.Package)
	p.done = true

	if e.Action == "fail" {
		c.failed = true
	} else if c.terse {
		p.unprinted.Reset()
		p.unprinted.WriteString(p.summary)
	}
}

// addOutput takes in a line of output, or a part of one.
func (c *console) addOutput(p *packageText, e gojson.Line) {
	line := e.Output
	test := p.tests[e.Test]
	if test == nil {
		p.summary = line
		p.unprinted.WriteString(line)
		return
	}

	// A frame is a line of the testing package's own, such as "=== RUN". A test may print those of other tests.
	isOwnFrame := gojson.IsFrame(line) && strings.Contains(line, " "+e.Test)
	announcesBenchmark := strings.HasPrefix(line, "Benchmark") && line == e.Test+"\n"
	switch {
	case isOwnFrame && strings.HasPrefix(line, "--- "):
		c.addResult(p, e.Test, line)
	case isOwnFrame || announcesBenchmark:
		p.lastTest = e.Test
		if c.verbose {
			p.unprinted.WriteString(line)
		}
	default:
		c.addTestOutput(p, test, e)
	}
}

// addTestOutput takes in what a test has printed or logged. Without -v, a log waits for the test's result.
func (c *console) addTestOutput(p *packageText, test *testText, e gojson.Line) {
	const laterLinesIndent = "        "
	if !test.midLine {
		continuesLog := test.inLog && strings.HasPrefix(e.Output, laterLinesIndent)
		test.inLog = continuesLog || gojson.IsLog(e.Output)
	}
	test.midLine = !strings.HasSuffix(e.Output, "\n")

	if test.inLog && !c.verbose {
		test.held.WriteString(e.Output)
		return
	}
	if test.inLog && p.lastTest != e.Test {
		p.lastTest = e.Test
		p.unprinted.WriteString("=== NAME  " + e.Test + "\n")
	}
	p.unprinted.WriteString(e.Output)
}

// addResult takes in a test's result line. That and what was held for the test go under its parent's, if it has one.
// Without -v, only a failure shows.
func (c *console) addResult(p *packageText, name, line string) {
	text := line + p.tests[name].held.String()
	delete(p.tests, name)
	if !c.verbose && !strings.HasPrefix(line, "--- FAIL") {
		return
	}

	if parent := p.parentOf(name); parent != nil {
		for line := range strings.Lines(text) {
			parent.held.WriteString("    " + line)
		}
		return
	}
	p.lastTest = name
	p.unprinted.WriteString(text)
}

// parentOf returns the nearest test around a subtest, or nil. A title may have slashes, so not every prefix is a test.
func (p *packageText) parentOf(name string) *testText {
	for {
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			return nil
		}
		name = name[:slash]
		if parent := p.tests[name]; parent != nil {
			return parent
		}
	}
}

// flush prints the packages at the head of the queue that have ended, and unless it is terse, what the next has so far.
func (c *console) flush() {
	for len(c.queue) > 0 {
		first := c.queue[0]
		if first.done || !c.terse {
			_, _ = first.unprinted.WriteTo(c.stdout)
		}
		if !first.done {
			return
		}
		c.queue = c.queue[1:]
	}
}

// close prints the text of packages that never ended, and then go test's last line.
func (c *console) close() {
	for _, p := range c.queue {
		p.done = true
	}
	c.flush()

	if c.failed && c.hasPackageList {
		_, _ = io.WriteString(c.stdout, "FAIL\n")
	}
}
