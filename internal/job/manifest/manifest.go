// Package manifest reads, validates and edits test-quarantine.json.
package manifest

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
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

// A Policy bounds the entries. A limit of 0 is no limit.
type Policy struct {
	// Label is what a pull request needs for entries to apply: for all, or with ChangesOnly for those that it adds or changes.
	Label       string
	ChangesOnly bool
	// Suites, if set, are those of a repository that has several. Each entry must name one.
	Suites        []string
	TagPattern    *regexp.Regexp // nil if it is invalid
	MaxExpiryDays int
	Capacity      int
	Protected     rule.Protection
	Prune         trackrecord.Policy
}

// An Entry is a rule as a person writes it.
type Entry struct {
	rule.Rule
	Suite         string // empty for every suite
	line, tagLine int
	faults        []fault
}

type fault struct {
	line    int
	message string // what is wrong and what to do
}

const (
	day = 24 * time.Hour
	// warningDays is how long before its expiry an entry is warned of.
	warningDays = 7
)

// daysLeft counts the days until expires, which is a midnight in UTC.
func daysLeft(expires, now time.Time) int {
	return int((expires.Unix() - now.Truncate(day).Unix()) / int64(day/time.Second))
}

// NamesSuites reports whether any entry is for one suite only.
func (m *Manifest) NamesSuites() bool {
	return slices.ContainsFunc(m.Entries, func(e Entry) bool { return e.Suite != "" })
}

// Snapshot returns what the manifest grants a suite now, or all suites if suite
// is empty. A fault anywhere in the file, or an expired entry of the suite, voids all of it.
func (m *Manifest) Snapshot(suite string, now time.Time) rule.Snapshot {
	s := rule.Snapshot{Protection: &m.Policy.Protected}
	faults := slices.Clone(m.faults)
	for i := range m.Entries {
		faults = append(faults, m.entryFaults(&m.Entries[i], now)...)
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return a.line - b.line })
	for _, f := range faults {
		s.Faults = append(s.Faults, rule.Fault{Message: m.at(f.line) + ": " + f.message})
	}
	for _, e := range m.Entries {
		if suite == "" || e.Suite == "" || e.Suite == suite {
			m.grant(&s, e, now)
		}
	}
	if limit := m.Policy.Capacity; limit > 0 && len(m.Entries) > limit {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has %d entries, and its policy has room for %d; fix some tests before adding more", m.Name, len(m.Entries), limit))
	}
	if len(s.Faults) > 0 {
		s.Rules = nil
	}
	return s
}

func (m *Manifest) grant(s *rule.Snapshot, e Entry, now time.Time) {
	if e.Expires.IsZero() {
		return
	}
	entry := fmt.Sprintf("%s: the entry for %q, owned by %s,", e.Source, e.Selector, e.Owner)
	date, left := e.Expires.Format(time.DateOnly), daysLeft(e.Expires, now)
	switch {
	case left <= 0:
		s.Faults = append(s.Faults, rule.Fault{Expired: true, Message: fmt.Sprintf(
			"%s expired on %s; if the test is fixed run \"sickbay manifest remove\", and if not \"sickbay manifest renew\"", entry, date)})
	case left <= warningDays:
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s expires on %s, and will block from 00:00 UTC that day", entry, date))
	}
	// An entry by name does not show the tags or files of its tests, so the gate checks them.
	if days := m.Policy.Protected.Days; days > 0 && left > days {
		e.Spares = &m.Policy.Protected
	}
	e.OneSuite = e.Suite != ""
	s.Rules = append(s.Rules, &e.Rule)
}

// entryFaults returns an entry's faults, with those that depend on the policy and the date.
func (m *Manifest) entryFaults(e *Entry, now time.Time) []fault {
	faults := slices.Clone(e.faults)
	add := func(line int, format string, args ...any) {
		faults = append(faults, fault{line, fmt.Sprintf(format, args...)})
	}
	if pattern := m.Policy.TagPattern; e.Tag != "" && e.Test == "" && pattern != nil && !pattern.MatchString(e.Tag) {
		add(e.tagLine, "the tag %q does not match policy.tagPattern, `%s`; tag the flaky tests alone, as in \"@flake-123\"", e.Tag, pattern)
	}
	if suites := m.Policy.Suites; len(suites) > 0 && !slices.Contains(suites, e.Suite) {
		add(e.line, `the entry for %q needs a "suite", which --suite-id gives it: one of %s`, e.Selector, strings.Join(suites, ", "))
	}
	if days, setting := m.Policy.limit(e.Selector); days > 0 && !e.Expires.IsZero() && daysLeft(e.Expires, now) > days {
		add(e.line, "the entry for %q expires on %s, but %s allows %d days; choose %s or earlier",
			e.Selector, e.Expires.Format(time.DateOnly), setting, days, now.UTC().AddDate(0, 0, days).Format(time.DateOnly))
	}
	return faults
}

func (m *Manifest) at(line int) string { return fmt.Sprintf("%s:%d", m.Name, line) }

// limit returns how many days ahead an entry may expire, and the setting that says so.
func (p *Policy) limit(s rule.Selector) (days int, setting string) {
	if p.Protected.Days > 0 && (p.Protected.HasTag(s.Tag) || p.Protected.HasScope(s.Scope)) {
		return p.Protected.Days, "policy.protected.maxExpiryDays"
	}
	return p.MaxExpiryDays, "policy.maxExpiryDays"
}

// defaultExpiry returns the last Wednesday within three weeks, or within the
// policy's limit. An entry starts to block at midnight, and someone should be
// at work that day, in any time zone.
func (p *Policy) defaultExpiry(s rule.Selector, now time.Time) time.Time {
	days := 20
	if limit, _ := p.limit(s); limit > 0 {
		days = min(days, limit)
	}
	last := now.UTC().Truncate(day).AddDate(0, 0, days)
	for _, weekday := range []time.Weekday{time.Wednesday, time.Thursday, time.Tuesday} {
		if back := int(last.Weekday()-weekday+7) % 7; back < days {
			return last.AddDate(0, 0, -back)
		}
	}
	return last
}
