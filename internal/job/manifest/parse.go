package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"sickbay/internal/core/rule"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"
)

// defaultTagPattern admits "@flake-77" and "@flake-SHOP-412", and keeps a tag
// such as "@smoke" from muting half a suite.
const defaultTagPattern = `@flake-([A-Za-z][A-Za-z0-9]*-)?[0-9]+`

// Parse reads a manifest from the bytes of its file. Whatever is wrong with it
// is kept, to come out all at once in its Snapshot.
func Parse(name string, data []byte) *Manifest {
	m, _ := parse(name, data)
	return m
}

// parse also returns the document, or nil if the file is not JSON.
func parse(name string, data []byte) (*Manifest, *document) {
	m := &Manifest{Name: name}
	doc, syntax := parseDocument(data)
	if syntax != nil {
		m.faults, m.unreadable = []fault{*syntax}, true
		return m, nil
	}
	top := doc.object(&doc.root, "the manifest", &m.faults, "$schema", "policy", "entries")
	top.text("$schema")
	m.Policy = parsePolicy(top.object("policy", "label", "labelFor", "suites", "tagPattern", "maxExpiryDays", "capacity", "protected", "prune"))

	type key struct {
		rule.Selector
		suite, failure string
	}
	seen := map[key]int{}
	for _, value := range top.array("entries") {
		e := parseEntry(doc, &value)
		e.Source = m.at(e.line)
		k := key{Selector: e.Selector, suite: e.Suite}
		if e.Failure != nil {
			k.failure = e.Failure.String()
		}
		if first, ok := seen[k]; ok && e.String() != "" {
			e.faults = append(e.faults, fault{e.line, fmt.Sprintf("the entry for %q duplicates the one on line %d; keep one of them", e.Selector, first)})
		} else {
			seen[k] = e.line
		}
		m.Entries = append(m.Entries, e)
	}
	return m, doc
}

func parsePolicy(o *object) Policy {
	p := Policy{Label: o.text("label"), MaxExpiryDays: o.number("maxExpiryDays"), Capacity: o.number("capacity")}
	switch p.Suites = o.texts("suites"); o.text("labelFor") {
	case "", "all":
	case "changes":
		p.ChangesOnly = true
	default:
		o.fault("labelFor", `%q is not a value of labelFor; write "all" or "changes"`, o.text("labelFor"))
	}
	if o.has("labelFor") {
		o.require("label", `the label that "labelFor" is about`)
	}
	if o.pattern("tagPattern") != nil || !o.has("tagPattern") {
		p.TagPattern, _ = regexp.Compile(`^(?:` + cmp.Or(o.text("tagPattern"), defaultTagPattern) + `)$`)
	}
	p.Prune = parsePruning(o.object("prune", "days", "protectedDays", "minExecutions"))
	if !o.has("protected") {
		return p
	}
	protected := o.object("protected", "tags", "paths", "maxExpiryDays")
	p.Protected = rule.Protection{Tags: protected.texts("tags"), Paths: protected.texts("paths")}
	protected.require("maxExpiryDays", "how many days ahead a protected test's entry may expire")
	if p.Protected.Days = protected.number("maxExpiryDays"); p.MaxExpiryDays > 0 && p.Protected.Days > p.MaxExpiryDays {
		protected.fault("maxExpiryDays", "protected tests may be quarantined for longer than others; make it %d or less", p.MaxExpiryDays)
	}
	for _, tag := range p.Protected.Tags {
		if !strings.HasPrefix(tag, "@") {
			protected.fault("tags", "the tag %q does not start with @; write %q", tag, "@"+tag)
		}
	}
	for _, path := range p.Protected.Paths {
		if !doublestar.ValidatePattern(path) || strings.Contains(path, `\`) {
			protected.fault("paths", `%q is not a path pattern; write one such as "payments/**"`, path)
		}
	}
	return p
}

var entryKeys = []string{"test", "tag", "scope", "project", "suite", "action", "failure", "owner", "issue", "reason", "addedOn", "expiresOn"}

func parseEntry(doc *document, value *hujson.Value) (e Entry) {
	e.line = doc.line(value.StartOffset)
	o := doc.object(value, "the entry", &e.faults, entryKeys...)
	e.Selector = rule.Selector{Test: o.text("test"), Tag: o.text("tag"), Scope: o.text("scope"), Project: o.text("project")}
	if e.String() != "" {
		o.what = fmt.Sprintf("the entry for %q", e.Selector)
	}
	switch {
	case o.has("test") && o.has("tag"):
		o.fault("tag", `an entry has either "test" or "tag"; remove one, or make two entries`)
	case !o.has("tag"):
		o.require("test", `the test's name, or else a "tag"`)
	}

	o.require("owner", "the person or team who will fix the test")
	o.require("issue", "a link to, or the key of, the issue that tracks the fix")
	o.require("reason", "what is known of why the test fails")
	o.require("expiresOn", "the day on which the quarantine ends, as YYYY-MM-DD")
	e.Owner, e.Issue, e.Reason, e.Suite = o.text("owner"), o.text("issue"), o.text("reason"), o.text("suite")
	e.Since, e.Expires, e.tagLine = o.date("addedOn"), o.date("expiresOn"), o.lineOf("tag")

	e.Action, e.Failure = rule.Action(cmp.Or(o.text("action"), string(rule.Mute))), o.pattern("failure")
	switch {
	case e.Action != rule.Mute && e.Action != rule.Skip:
		o.fault("action", `%q is not an action; write "mute" or "skip"`, e.Action)
	case e.Action == rule.Skip && o.has("failure"):
		o.fault("failure", `a skipped test has no failure to match; remove "failure" or "action"`)
	}
	return e
}
