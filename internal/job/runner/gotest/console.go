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
	// terse reduces a package that passes to its summary, as go test does when it is given a list of them.
	terse bool

	// queue holds packages in the order that they began. Only the first prints as it goes.
	queue    []*packageText
	packages map[string]*packageText
	failed   bool
}

type packageText struct {
	unprinted bytes.Buffer
	summary   string // the last line from outside tests
	tests     map[string]*testText
	speaking  string // the test that printed last
	done      bool
}

// testText is what the testing package holds back until a test's result line.
type testText struct {
	held           strings.Builder
	inLog, midLine bool
}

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
		c.output(p, e)
	case e.Ends() && e.Test == "":
		delete(c.packages, e.Package)
		p.done, c.failed = true, c.failed || e.Action == "fail"
		if c.terse && e.Action != "fail" {
			p.unprinted.Reset()
			p.unprinted.WriteString(p.summary)
		}
	}
	c.flush()
}

func (c *console) packageText(name string) *packageText {
	if c.packages[name] == nil {
		c.packages[name] = &packageText{tests: map[string]*testText{}}
		c.queue = append(c.queue, c.packages[name])
	}
	return c.packages[name]
}

func (c *console) output(p *packageText, e gojson.Line) {
	line, t := e.Output, p.tests[e.Test]
	isFrame := gojson.IsFrame(line) && strings.Contains(line, " "+e.Test) // a test may print those of others
	switch {
	case t == nil:
		p.summary = line
		p.unprinted.WriteString(line)
	case isFrame && strings.HasPrefix(line, "--- "):
		c.result(p, e.Test, line)
	case isFrame || line == e.Test+"\n" && strings.HasPrefix(line, "Benchmark"):
		if p.speaking = e.Test; c.verbose {
			p.unprinted.WriteString(line)
		}
	default:
		c.testOutput(p, t, e)
	}
}

func (c *console) testOutput(p *packageText, t *testText, e gojson.Line) {
	if !t.midLine {
		t.inLog = gojson.IsLog(e.Output) || t.inLog && strings.HasPrefix(e.Output, "        ")
	}
	t.midLine = !strings.HasSuffix(e.Output, "\n")
	if t.inLog && !c.verbose {
		t.held.WriteString(e.Output)
		return
	}
	if t.inLog && p.speaking != e.Test {
		p.speaking = e.Test
		p.unprinted.WriteString("=== NAME  " + e.Test + "\n")
	}
	p.unprinted.WriteString(e.Output)
}

// result prints a test's result line and what was held for it, under its parent's if it has one.
func (c *console) result(p *packageText, name, line string) {
	text := line + p.tests[name].held.String()
	delete(p.tests, name)
	if !c.verbose && !strings.HasPrefix(line, "--- FAIL") {
		return
	}
	for slash := strings.LastIndexByte(name, '/'); slash >= 0; slash = strings.LastIndexByte(name[:slash], '/') {
		if parent := p.tests[name[:slash]]; parent != nil {
			for line := range strings.Lines(text) {
				parent.held.WriteString("    " + line)
			}
			return
		}
	}
	p.speaking = name
	p.unprinted.WriteString(text)
}

func (c *console) flush() {
	for len(c.queue) > 0 && (c.queue[0].done || !c.terse) {
		_, _ = c.queue[0].unprinted.WriteTo(c.stdout)
		if !c.queue[0].done {
			return
		}
		c.queue = c.queue[1:]
	}
}

// close prints what packages that never ended had to say.
func (c *console) close(packageList bool) {
	for _, p := range c.queue {
		p.done = true
	}
	if c.flush(); c.failed && packageList {
		_, _ = io.WriteString(c.stdout, "FAIL\n")
	}
}
