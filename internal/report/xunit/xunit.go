// Package xunit reads the XML of xUnit.net. It also holds what that framework
// means by its names and messages, which reach sickbay through TRX as well.
package xunit

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a report whose root is assemblies or assembly.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{xml: scan.NewXML(r)}
	d.xml.Root()
	d.readGroup("")
	return d.Report, d.xml.Close()
}

type reader struct {
	result.Builder
	xml *scan.XML

	failed int // tests, and what headers claimed beyond them
}

// readGroup reads the element just entered: all assemblies, one of them, a
// collection, or a class, which is what version 1 has in place of collections.
func (d *reader) readGroup(project string) {
	x := d.xml
	name := x.Attr("name")
	if x.Name() == "assembly" {
		name = name[strings.LastIndexAny(name, `/\`)+1:]
		project = scan.Clip(x.Attr("target-framework"))
	}
	wantFailed := d.failed + int(scan.Count(x.Attr("failed")))
	wantErrors := len(d.Errors) + int(scan.Count(x.Attr("errors")))

	for child := range x.Children() {
		switch child {
		case "assembly", "collection", "class":
			d.readGroup(project)
		case "test":
			d.readTest(project)
		case "errors":
			d.readErrors(name)
		case "failure":
			d.Fail(name, "the class failed outside its tests", d.readFailure().Text())
		}
		d.xml.LimitCount(d.Len())
	}

	if missing := wantErrors - len(d.Errors); missing > 0 {
		d.Fail(name, fmt.Sprintf("the report counts more errors than it shows, by %d", missing), "")
	}
	if missing := wantFailed - d.failed; missing > 0 {
		d.Fail(name, fmt.Sprintf("the report counts more failed tests than it shows, by %d", missing), "")
		d.failed = wantFailed // the groups around this one have the same to say
	}
}

// readErrors reads an assembly's cleanup failures and fatal errors.
func (d *reader) readErrors(assembly string) {
	for range d.xml.Children() {
		scope := cmp.Or(d.xml.Attr("name"), assembly)
		kind := cmp.Or(d.xml.Attr("type"), "unknown")
		var f result.Failure
		for child := range d.xml.Children() {
			if child == "failure" {
				f = d.readFailure()
			}
		}
		d.Fail(scope, fmt.Sprintf("an error of type %q happened outside tests", kind), f.Text())
		d.xml.LimitCount(d.Len())
	}
}
