package nunit

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// maxTags bounds the categories of a test, since each test may copy those of its suites.
const maxTags = 100

// A node holds what a suite and a case have in common.
type node struct {
	parent         *node
	name, fullName string
	status         string
	label          string // refines the status, and can be free text
	site           string // where the status arose
	invalid        bool
	holdsRows      bool     // marks the suite of a parameterised method, in version 2
	tags           []string // those of the suites around it too
	failure        result.Failure
}

// readAttributes reads the attributes of the element just entered.
func (d *reader) readAttributes(parent *node) *node {
	x := d.xml
	n := &node{
		parent:   parent,
		name:     x.Attr("name"),
		fullName: x.Attr("fullname"),
		status:   x.SharedAttr("result"),
		label:    x.SharedAttr("label"),
		site:     x.SharedAttr("site"),
		tags:     slices.Clip(parent.tags),
	}
	n.invalid = n.label == "Invalid" || x.SharedAttr("runstate") == "NotRunnable"
	return n
}

// readDetail reads a child that describes n.
func (d *reader) readDetail(n *node, name string) {
	x := d.xml
	switch name {
	case "properties":
		for range x.Children() {
			if x.SharedAttr("name") == "Category" {
				n.addTag(result.Tag(x.Attr("value")))
			}
		}
	case "categories":
		for range x.Children() {
			n.addTag(result.Tag(x.Attr("name")))
		}
	case "failure", "reason":
		n.failure = n.failure.Or(d.readFailure())
	}
}

func (n *node) addTag(tag string) {
	if len(n.tags) < maxTags && !slices.Contains(n.tags, tag) {
		n.tags = append(n.tags, tag)
	}
}

func (d *reader) readFailure() (f result.Failure) {
	for child := range d.xml.Children() {
		switch child {
		case "message":
			f.Message = d.xml.Text()
		case "stack-trace":
			f.Detail = d.xml.Text()
		}
	}
	return f
}

func (n *node) outcome() result.Outcome {
	status, _, _ := strings.Cut(n.status, ":") // Unity appends the label
	switch status {
	case "Passed", "Warning":
		return result.Passed
	case "Skipped", "Inconclusive":
		return result.Skipped
	}
	return result.Failed
}
