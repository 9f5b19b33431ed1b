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

var errMissingKeys = errors.New(`it lacks Playwright's "config", "suites" and "errors"`)

// Read reads a report of one run, or of merged shards.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	recognised := d.readDocument()
	if err := d.json.CloseAs(recognised, errMissingKeys); err != nil {
		return result.Report{}, err
	}
	d.addEntries()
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

// readDocument reads the top level, and reports whether it is Playwright's.
func (d *reader) readDocument() bool {
	var hasSuites, hasErrors bool
	for key := range d.json.Object() {
		switch key {
		case "config":
			d.json.Decode(&d.config)
		case "stats":
			d.json.Decode(&d.stats)
		case "errors":
			hasErrors = true
			d.eachItem(d.readRunError)
		case "suites":
			hasSuites = true
			d.eachItem(func() { d.readNode(nil, false) })
		}
	}

	if len(d.entries) > 0 {
		return true
	}
	return hasSuites && (hasErrors || d.config.RootDir != "")
}

// eachItem calls read for every item of an array.
func (d *reader) eachItem(read func()) {
	for range d.json.Array() {
		read()
		d.json.LimitCount(d.Len() + len(d.entries))
	}
}

func (d *reader) readNode(parent *node, isSpec bool) {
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
			d.eachItem(func() { d.readTag(n) })
		case "suites", "specs":
			d.eachItem(func() { d.readNode(n, key == "specs") })
		case "tests":
			if isSpec {
				d.eachItem(func() { d.readTest(n) })
			}
		}
	}
}

func (d *reader) readTag(n *node) {
	var name string
	if d.json.Decode(&name) {
		n.tags = append(n.tags, result.Tag(name))
	}
}

func (d *reader) readTest(spec *node) {
	var t test
	if d.json.Decode(&t) {
		d.entries = append(d.entries, t.entry(spec))
	}
}

func (d *reader) readRunError() {
	var e thrown
	if d.json.Decode(&e) {
		d.Fail("", "the run failed outside its tests", e.failure().Text())
	}
}

// addEntries names and records the entries, with what they show to have gone wrong outside tests.
func (d *reader) addEntries() {
	var neverRan []string
	failed := 0
	for _, e := range d.entries {
		d.identify(e.Result, e.spec)
		e.FlakyFails = e.Outcome == result.Flaky && d.config.FailOnFlakyTests
		if e.Outcome == result.Failed {
			failed++
		}
		if e.neverRan {
			neverRan = append(neverRan, e.String())
		}

		// Playwright itself forgives whatever a retry got past.
		forgiven := e.Outcome == result.Flaky && !e.FlakyFails
		if e.errorOutsideTest != nil && !forgiven {
			d.Fail(e.Scope, e.Name()+" "+e.errorOutsideTest.Message, e.errorOutsideTest.Detail)
		}
		d.KeepApart(e.Result)
		d.Repeat(e.Result) // Duplicate titles do not load, so an equal name comes from --repeat-each.
	}

	if len(neverRan) > 0 {
		d.Fail("", fmt.Sprintf("%d of the tests never ran", len(neverRan)), scan.Clip(strings.Join(neverRan, "\n")))
	}
	if d.stats.Unexpected > failed {
		d.Fail("", fmt.Sprintf("the report counts %d failed tests, but lists %d", d.stats.Unexpected, failed), "")
	}
}

// identify fills in which test r belongs to. The nodes above a spec are its groups, and the topmost is its file.
func (d *reader) identify(r *result.Result, spec *node) {
	r.Path = []string{spec.title}
	top := spec.parent
	for top.parent != nil {
		if top.title != "" {
			r.Path = append(r.Path, top.title)
		}
		top = top.parent
	}
	slices.Reverse(r.Path)

	file := cmp.Or(top.file, top.title)
	if top.scope == "" {
		top.scope = path.Join(strings.ReplaceAll(d.config.RootDir, `\`, "/"), file)
	}
	r.Scope = top.scope
	r.File = top.scope
	r.Tags = slices.Clip(spec.tags)

	// A spec's line may be in another module, which declares tests for others.
	if spec.file == file {
		r.Line = spec.line.Line()
	}
}
