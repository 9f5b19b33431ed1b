// Package manifest reads, validates and edits test-quarantine.json.
package manifest

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/rule"
)

// FileName is the manifest's name at the root of a repository.
const FileName = "test-quarantine.json"

// Schema is the JSON Schema of the file, for editors.
//
//go:embed test-quarantine.schema.json
var Schema []byte

// A Manifest is the content of the file, as far as it could be read.
type Manifest struct {
	Name    string // of the file, as messages give it
	Policy  Policy
	Entries []Entry
	faults  []fault // outside the entries
	// unreadable means that it is not even JSON.
	unreadable bool
}

// An Entry is a rule as a person writes it.
type Entry struct {
	rule.Rule
	Suite         string // empty for every suite
	line, tagLine int
	faults        []fault
}

// A fault is something wrong in the file.
type fault struct {
	line    int
	message string // what is wrong and what to do
}

// NamesSuites reports whether any entry is for one suite only.
func (m *Manifest) NamesSuites() bool {
	return slices.ContainsFunc(m.Entries, func(e Entry) bool { return e.Suite != "" })
}

// has reports whether the manifest, which may be nil, has an entry that says the same as e.
func (m *Manifest) has(e Entry) bool {
	return m != nil && slices.ContainsFunc(m.Entries, e.same)
}

// same reports whether two entries say the same, wherever in their files they stand.
func (e Entry) same(other Entry) bool {
	if e.Suite != other.Suite || e.failurePattern() != other.failurePattern() {
		return false
	}
	comparablePart := func(r rule.Rule) rule.Rule {
		r.Source = ""
		r.Failure = nil
		return r
	}
	return comparablePart(e.Rule) == comparablePart(other.Rule)
}

// failurePattern returns the entry's failure pattern as it is written, or "" if it has none.
func (e Entry) failurePattern() string {
	if e.Failure == nil {
		return ""
	}
	return e.Failure.String()
}

// Snapshot returns what the manifest grants a suite now, or all suites if suite
// is empty. A fault anywhere in the file, or an expired entry of the suite, voids all of it.
func (m *Manifest) Snapshot(suite string, now time.Time) rule.Snapshot {
	s := rule.Snapshot{Protection: &m.Policy.Protected, Faults: m.allFaults(now)}
	for _, e := range m.Entries {
		isForSuite := suite == "" || e.Suite == "" || e.Suite == suite
		// An entry with no expiry has a fault for that already.
		if isForSuite && !e.Expires.IsZero() {
			checkExpiry(&s, e, now)
			s.Rules = append(s.Rules, m.ruleOf(e, now))
		}
	}

	if limit := m.Policy.Capacity; limit > 0 && len(m.Entries) > limit {
		warning := fmt.Sprintf("%s has %d entries, and its policy has room for %d; fix some tests before adding more",
			m.Name, len(m.Entries), limit)
		s.Warnings = append(s.Warnings, warning)
	}
	if len(s.Faults) > 0 {
		s.Rules = nil
	}
	return s
}

// allFaults returns the faults of the file and of every entry, in the order of their lines.
func (m *Manifest) allFaults(now time.Time) []rule.Fault {
	faults := slices.Clone(m.faults)
	for i := range m.Entries {
		faults = append(faults, m.entryFaults(&m.Entries[i], now)...)
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return a.line - b.line })

	var located []rule.Fault
	for _, f := range faults {
		located = append(located, rule.Fault{Message: m.position(f.line) + ": " + f.message})
	}
	return located
}

// ruleOf returns the rule that an entry grants now.
func (m *Manifest) ruleOf(e Entry, now time.Time) *rule.Rule {
	granted := e.Rule
	granted.OneSuite = e.Suite != ""

	// An entry by name does not show the tags or files of its tests, so the gate checks whether they are protected.
	protected := &m.Policy.Protected
	if protected.Days > 0 && daysLeft(e.Expires, now) > protected.Days {
		granted.ExceptProtected = protected
	}
	return &granted
}

// entryFaults returns an entry's faults, with those that depend on the policy and the date.
func (m *Manifest) entryFaults(e *Entry, now time.Time) []fault {
	faults := slices.Clone(e.faults)
	add := func(line int, format string, args ...any) {
		faults = append(faults, fault{line: line, message: fmt.Sprintf(format, args...)})
	}

	isByTag := e.Tag != "" && e.Test == ""
	if pattern := m.Policy.TagPattern; isByTag && pattern != nil && !pattern.MatchString(e.Tag) {
		add(e.tagLine, "the tag %q does not match policy.tagPattern, `%s`; tag the flaky tests alone, as in \"@flake-123\"",
			e.Tag, pattern)
	}

	if suites := m.Policy.Suites; len(suites) > 0 && !slices.Contains(suites, e.Suite) {
		add(e.line, `the entry for %q needs a "suite", which --suite-id gives it: one of %s`,
			e.Selector, strings.Join(suites, ", "))
	}

	maxDays, setting := m.Policy.expiryLimit(e.Selector)
	if maxDays > 0 && !e.Expires.IsZero() && daysLeft(e.Expires, now) > maxDays {
		latest := now.UTC().AddDate(0, 0, maxDays)
		add(e.line, "the entry for %q expires on %s, but %s allows %d days; choose %s or earlier",
			e.Selector, e.Expires.Format(time.DateOnly), setting, maxDays, latest.Format(time.DateOnly))
	}
	return faults
}

// position returns a line of the file as messages give it, such as "test-quarantine.json:12".
func (m *Manifest) position(line int) string { return fmt.Sprintf("%s:%d", m.Name, line) }
