package manifest

import (
	"cmp"
	"fmt"

	"sickbay/internal/core/rule"

	"github.com/tailscale/hujson"
)

// Parse reads a manifest from the bytes of its file. Whatever is wrong with it
// is kept, to come out all at once in its Snapshot.
func Parse(name string, data []byte) *Manifest {
	m, _ := parse(name, data)
	return m
}

// parse is Parse that also returns the document, or nil if the file is not JSON.
func parse(name string, data []byte) (*Manifest, *document) {
	m := &Manifest{Name: name}
	doc, syntaxError := parseDocument(data)
	if syntaxError != nil {
		m.faults = []fault{*syntaxError}
		m.unreadable = true
		return m, nil
	}

	top := doc.object(&doc.root, "the manifest", &m.faults, "$schema", "policy", "entries")
	top.text("$schema") // Only editors use it, so it is just checked.
	m.Policy = parsePolicy(top.object("policy", policyKeys...))
	for _, value := range top.array("entries") {
		e := parseEntry(doc, &value)
		e.Source = m.position(e.line)
		m.Entries = append(m.Entries, e)
	}
	markDuplicates(m.Entries)
	return m, doc
}

// markDuplicates gives a fault to each entry that is for the same tests, variants, suite and failure as an earlier one.
func markDuplicates(entries []Entry) {
	type subject struct {
		selector       rule.Selector
		suite, failure string
	}
	firstLines := map[subject]int{}
	for i := range entries {
		e := &entries[i]
		if e.String() == "" {
			continue // It names no test, and has a fault for that.
		}

		key := subject{selector: e.Selector, suite: e.Suite, failure: e.failurePattern()}
		firstLine, isDuplicate := firstLines[key]
		if !isDuplicate {
			firstLines[key] = e.line
			continue
		}
		message := fmt.Sprintf("the entry for %q duplicates the one on line %d; keep one of them", e.Selector, firstLine)
		e.faults = append(e.faults, fault{line: e.line, message: message})
	}
}

// entryKeys are the keys that an entry may have, in the order in which a new entry gets them.
var entryKeys = []string{
	"test", "tag", "scope", "project", "variant", "suite", "action", "failure",
	"owner", "issue", "reason", "addedOn", "expiresOn",
}

func parseEntry(doc *document, value *hujson.Value) Entry {
	e := Entry{line: doc.line(value.StartOffset)}
	o := doc.object(value, "the entry", &e.faults, entryKeys...)

	e.Selector = rule.Selector{Test: o.text("test"), Tag: o.text("tag"), Scope: o.text("scope"), Project: o.text("project")}
	e.Variant = o.text("variant")
	e.tagLine = o.lineOf("tag")
	if e.String() != "" {
		o.what = fmt.Sprintf("the entry for %q", e.Selector)
	}
	switch {
	case o.has("test") && o.has("tag"):
		o.fault("tag", `an entry has either "test" or "tag"; remove one, or make two entries`)
	case !o.has("tag"):
		o.require("test", `the test's name, or else a "tag"`)
	}

	if err := rule.CheckVariantPattern(e.Variant); err != nil {
		o.fault("variant", "%v", err)
	}

	o.require("owner", "the person or team who will fix the test")
	o.require("issue", "a link to, or the key of, the issue that tracks the fix")
	o.require("reason", "what is known of why the test fails")
	o.require("expiresOn", "the day on which the quarantine ends, as YYYY-MM-DD")
	e.Owner = o.text("owner")
	e.Issue = o.text("issue")
	e.Reason = o.text("reason")
	e.Suite = o.text("suite")
	e.Since = o.date("addedOn")
	e.Expires = o.date("expiresOn")

	e.Action = cmp.Or(rule.Action(o.text("action")), rule.Mute)
	e.Failure = o.pattern("failure")
	switch {
	case e.Action != rule.Mute && e.Action != rule.Skip:
		o.fault("action", `%q is not an action; write "mute" or "skip"`, e.Action)
	case e.Action == rule.Skip && o.has("failure"):
		o.fault("failure", `a skipped test has no failure to match; remove "failure" or "action"`)
	}
	return e
}
