package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/rule"
)

// A Draft is an entry to be added, as typed.
type Draft struct {
	rule.Selector
	Suite, Action, Failure string
	Owner, Issue, Reason   string
	ExpiresOn              string // empty for the default
}

// An Edit changes a manifest, and returns the position of the entry that it is about.
type Edit func(m *Manifest, doc *document, now time.Time) (int, error)

// Add returns the edit that appends an entry.
func Add(d Draft) Edit {
	return func(m *Manifest, doc *document, now time.Time) (int, error) {
		entries, err := doc.entries()
		if err != nil {
			return 0, err
		}
		values := []string{
			d.Test, d.Tag, d.Scope, d.Project, d.Suite, d.Action, d.Failure,
			d.Owner, d.Issue, d.Reason, now.UTC().Format(time.DateOnly), m.expiry(d.ExpiresOn, d.Selector, now),
		}
		entry := doc.appendObject(entries)
		for i, key := range entryKeys {
			if values[i] != "" {
				doc.set(entry, key, values[i])
			}
		}
		return len(m.Entries), nil
	}
}

// Renew returns the edit that gives an entry a new reason and expiry.
func Renew(which rule.Selector, suite, reason, expiresOn string) Edit {
	return func(m *Manifest, doc *document, now time.Time) (int, error) {
		i, err := m.find(which, suite)
		if err != nil {
			return 0, err
		}
		entries, _ := doc.entries() // it holds the entry found
		old, date := m.Entries[i], m.expiry(expiresOn, m.Entries[i].Selector, now)
		if current := old.Expires.Format(time.DateOnly); expiresOn == "" && date < current && len(m.entryFaults(&old, now)) == 0 {
			date = current // renewing must not shorten it by default
		}
		entry := slot{value: &entries.array().Elements[i]}
		doc.set(entry, "reason", reason)
		doc.set(entry, "expiresOn", date)
		return i, nil
	}
}

// Remove returns the edit that deletes an entry.
func Remove(which rule.Selector, suite string) Edit {
	return func(m *Manifest, doc *document, _ time.Time) (int, error) {
		i, err := m.find(which, suite)
		if err == nil {
			entries, _ := doc.entries()
			removeElement(entries.array(), i)
		}
		return i, err
	}
}

func (m *Manifest) expiry(typed string, s rule.Selector, now time.Time) string {
	if typed != "" {
		return typed
	}
	return m.Policy.defaultExpiry(s, now).Format(time.DateOnly)
}

// find returns the position of the one entry that has which's test or tag, and whatever else is given.
func (m *Manifest) find(which rule.Selector, suite string) (int, error) {
	fits := func(given, actual string) bool { return given == "" || given == actual }
	var found []int
	var places []string
	for i, e := range m.Entries {
		if e.String() == which.String() && fits(which.Scope, e.Scope) && fits(which.Project, e.Project) && fits(suite, e.Suite) {
			found = append(found, i)
			places = append(places, strings.TrimSpace(fmt.Sprintf("line %d %s %s %s", e.line, e.Scope, e.Project, e.Suite)))
		}
	}
	exact := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return m.Entries[i].Selector != which || m.Entries[i].Suite != suite })
	switch {
	case len(found) == 0:
		return 0, fmt.Errorf("%s has no entry for %q; give the test or tag as the entry has it", m.Name, which)
	case len(found) == 1:
		return found[0], nil
	case len(exact) == 1 && which.Scope != "":
		return exact[0], nil
	}
	return 0, fmt.Errorf("%s has %d entries for %q (%s); choose one with --scope, --project or --suite-id, or edit the file",
		m.Name, len(found), which, strings.Join(places, "; "))
}

// Apply makes an edit to the bytes of a manifest, and returns the new bytes and
// the entry concerned. Faults in other entries do not stop it, since edits are
// how they get mended, but the entry that it leaves must be valid.
func Apply(name string, data []byte, edit Edit, now time.Time) ([]byte, Entry, error) {
	before, doc := parse(name, data)
	if doc == nil || doc.root.Value.Kind() != '{' {
		return nil, Entry{}, errors.New(before.Snapshot("", now).Faults[0].Message)
	}
	i, err := edit(before, doc, now)
	if err != nil {
		for _, f := range before.faults { // which may be why
			err = errors.Join(err, errors.New(before.at(f.line)+": "+f.message))
		}
		return nil, Entry{}, err
	}
	data = doc.bytes()
	after, doc := parse(name, data)
	switch {
	case doc == nil:
		return nil, Entry{}, errors.New(after.faults[0].message)
	case len(after.Entries) < len(before.Entries):
		return data, before.Entries[i], nil
	}
	e := after.Entries[i]
	var faults []error
	for _, f := range after.entryFaults(&e, now) {
		faults = append(faults, errors.New(f.message))
	}
	if !e.Expires.IsZero() && daysLeft(e.Expires, now) <= 0 {
		faults = append(faults, fmt.Errorf("an entry that expires on %s has expired already; choose a later day", e.Expires.Format(time.DateOnly)))
	}
	return data, e, errors.Join(faults...)
}
