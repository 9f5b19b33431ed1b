// Package playwright reads the output of Playwright Test's json reporter.
package playwright

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errKeys = errors.New(`it lacks Playwright's "config", "suites" and "errors"`)

// Read reads a report of one run, or of merged shards.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	if err := d.json.CloseAs(d.document(), errKeys); err != nil {
		return result.Report{}, err
	}
	d.finish()
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	config struct {
		RootDir          string `json:"rootDir"`
		FailOnFlakyTests bool   `json:"failOnFlakyTests"`
	}
	stats struct {
		Unexpected int `json:"unexpected"`
	}
	// entries wait for the end of the document, since their titles and the config may follow them.
	entries []entry
}

// A node is a file, a group or a spec, which is a test as the source declares it.
type node struct {
	parent      *node
	title, file string
	line        scan.Number
	tags        []string
	scope       string // of a file, once the root directory is known
}

// document reads the top level, and reports whether it is Playwright's.
func (d *reader) document() bool {
	var hasSuites, hasErrors bool
	for key := range d.json.Object() {
		switch key {
		case "config":
			d.json.Decode(&d.config)
		case "stats":
			d.json.Decode(&d.stats)
		case "errors":
			hasErrors = true
			d.each(d.runError)
		case "suites":
			hasSuites = true
			d.each(func() { d.node(nil, false) })
		}
	}
	return len(d.entries) > 0 || hasSuites && (hasErrors || d.config.RootDir != "")
}

// each calls read for every item of an array.
func (d *reader) each(read func()) {
	for range d.json.Array() {
		if read(); d.Len()+len(d.entries) > scan.MaxTests {
			d.json.Fail(scan.ErrTooMany)
		}
	}
}

func (d *reader) node(parent *node, isSpec bool) {
	n := &node{parent: parent}
	for key := range d.json.Object() {
		switch key {
		case "title":
			d.json.Decode(&n.title)
		case "file":
			d.json.Decode(&n.file)
		case "line":
			d.json.Decode(&n.line)
		case "tags":
			d.each(func() { d.tag(n) })
		case "suites", "specs":
			d.each(func() { d.node(n, key == "specs") })
		case "tests":
			if isSpec {
				d.each(func() { d.test(n) })
			}
		}
	}
}

func (d *reader) tag(n *node) {
	var name string
	if d.json.Decode(&name) {
		n.tags = append(n.tags, result.Tag(name))
	}
}

func (d *reader) test(spec *node) {
	var t test
	if d.json.Decode(&t) {
		d.entries = append(d.entries, t.entry(spec))
	}
}

func (d *reader) runError() {
	var e thrown
	if d.json.Decode(&e) {
		d.Fail("", "the run failed outside its tests", e.failure().Text())
	}
}

// finish names the entries, and adds what they show to have gone wrong outside tests.
func (d *reader) finish() {
	var unrun []string
	failed := 0
	for _, e := range d.entries {
		d.identify(e.Result, e.spec)
		e.FlakyFails = e.Outcome == result.Flaky && d.config.FailOnFlakyTests
		if e.Outcome == result.Failed {
			failed++
		}
		if e.unrun {
			unrun = append(unrun, e.String())
		}
		// Playwright itself forgives whatever a retry got past.
		if e.trouble != nil && (e.Outcome != result.Flaky || e.FlakyFails) {
			d.Fail(e.Scope, e.Name()+" "+e.trouble.Message, e.trouble.Detail)
		}
		d.Repeat(e.Result) // duplicate titles do not load, so an equal name comes from --repeat-each
	}
	if len(unrun) > 0 {
		d.Fail("", fmt.Sprintf("%d of the tests never ran", len(unrun)), scan.Clip(strings.Join(unrun, "\n")))
	}
	if d.stats.Unexpected > failed {
		d.Fail("", fmt.Sprintf("the report counts %d failed tests, but lists %d", d.stats.Unexpected, failed), "")
	}
}

// identify fills in which test r belongs to.
func (d *reader) identify(r *result.Result, spec *node) {
	r.Path = []string{spec.title}
	top := spec.parent
	for ; top.parent != nil; top = top.parent {
		if top.title != "" {
			r.Path = append(r.Path, top.title)
		}
	}
	slices.Reverse(r.Path)

	file := cmp.Or(top.file, top.title)
	if top.scope == "" {
		top.scope = path.Join(strings.ReplaceAll(d.config.RootDir, `\`, "/"), file)
	}
	r.Scope, r.File, r.Tags = top.scope, top.scope, slices.Clip(spec.tags)
	if spec.file == file { // else the line is in a module that declares tests for others
		r.Line = spec.line.Line()
	}
}
