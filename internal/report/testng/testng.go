// Package testng reads testng-results.xml.
package testng

import (
	"fmt"
	"io"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a report whose root is testng-results.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{
		xml:   scan.NewXML(r),
		ended: map[result.Outcome]map[string]bool{result.Failed: {}, result.Skipped: {}},
	}
	d.xml.Root()
	claimed := int(scan.Count(d.xml.Attr("failed")))
	for range d.children("suite") {
		d.readSuite()
	}
	d.checkDependents()
	if claimed > d.failed {
		d.Fail("", fmt.Sprintf("the report counts more failed tests than it shows, by %d", claimed-d.failed), "")
	}
	if d.failedAfterRetry && !d.otherSkips {
		d.FailureCodes = []int{exitFailed | exitSkipped}
	}
	d.xml.LimitCount(d.Len())
	return d.Report, d.xml.Close()
}

// TestNG's exit code is a mask, and a retried attempt sets the bit for skips.
// That bit can be forgiven only if it would be clear had the failed tests passed.
const (
	exitFailed  = 1
	exitSkipped = 2
)

type reader struct {
	result.Builder
	xml *scan.XML

	groups map[member][]string // the tags of each method in the current suite
	failed int                 // invocations of tests

	ended      map[result.Outcome]map[string]bool // names and tags of the tests that failed, and that were skipped
	dependents []*invocation                      // tests that another held back

	failedAfterRetry bool // a test was retried, and failed in the end
	otherSkips       bool // anything else was written as skipped
}

type member struct{ class, method string }

// maxTags bounds the groups of a method, since each of its rows goes through them.
const maxTags = 100

func (d *reader) readSuite() {
	x := d.xml
	name := scan.Clip(x.Attr("name"))
	d.groups = map[member][]string{}
	for child := range x.Children() {
		switch child {
		case "groups":
			for range d.children("group") {
				d.readGroup()
			}
		case "test":
			project := name + " / " + scan.Clip(x.Attr("name"))
			for range d.children("class") {
				d.readClass(project)
			}
		}
	}
}

func (d *reader) readGroup() {
	x := d.xml
	tag := result.Tag(scan.Clip(x.Attr("name")))
	for range d.children("method") {
		m := member{class: x.SharedAttr("class"), method: x.Attr("name")}
		// A method is listed once for each instance of its class.
		if tags := d.groups[m]; len(tags) < maxTags && !slices.Contains(tags, tag) {
			d.groups[m] = append(tags, tag)
		}
		d.xml.LimitCount(len(d.groups))
	}
}

// readClass reads the class element just entered, and records its tests.
func (d *reader) readClass(project string) {
	class := scan.Clip(d.xml.Attr("name"))
	var tests []*invocation
	for range d.children("test-method") {
		v := d.readInvocation(class)
		if !v.config {
			tests = append(tests, v)
		} else if v.outcome() == result.Failed {
			d.Fail(class, "the configuration method "+v.Title()+" failed", v.failure.Text())
		}
		d.xml.LimitCount(d.Len() + len(tests))
	}
	d.add(foldRetries(tests), project)
}

// add records the tests of one class.
func (d *reader) add(tests []*invocation, project string) {
	ordinals := map[string]int32{}
	for _, v := range tests {
		r := v.result()
		r.Project = project
		r.Tags = slices.Clip(d.groups[member{class: v.Scope, method: v.Title()}])
		d.noteForExitCode(v)
		d.noteOutcome(r)
		d.checkInvocation(v)

		// A signature names the instance, so without arguments only invocationCount repeats it.
		// Rows, and the instances that a factory makes, are different tests that can look alike.
		ordinal, seen := ordinals[v.callKey()]
		if seen && v.arguments == "" {
			r.Ordinal = ordinal
			d.Repeat(r)
			continue
		}
		d.Add(r)
		ordinals[v.callKey()] = r.Ordinal
	}
}

// children enters each child of the current element that has the given name.
func (d *reader) children(name string) func(yield func() bool) {
	return func(yield func() bool) {
		for child := range d.xml.Children() {
			if child == name && !yield() {
				return
			}
		}
	}
}
