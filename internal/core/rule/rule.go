// Package rule says which tests are quarantined. It does no I/O.
package rule

import (
	"regexp"
	"time"

	"sickbay/internal/core/result"
)

// An Action is what a rule does to its tests.
type Action string

const (
	// Mute runs a test and excuses its failure.
	Mute Action = "mute"
	// Skip keeps a test from running. If it runs all the same, it is muted.
	Skip Action = "skip"
)

// A Rule quarantines the tests that its selector picks.
type Rule struct {
	Selector
	Action               Action
	Owner, Issue, Reason string
	Expires              time.Time // zero if it never does
	Since                time.Time // when it was made; zero if that is not known
	// Source says where the rule is written: "test-quarantine.json:12", or a stored rule's ID.
	Source string
	// Stored marks a rule that comes from a history, and not from the manifest.
	Stored bool
	// OneSuite marks an entry that names its suite. Any other is for all of the repository's.
	OneSuite bool
	// Automatic marks a rule that a monitor made. It covers only what was measured: no subtest, and no other project.
	Automatic bool
	// Name is the full name of the test, where the selector has its ID and the name is known.
	Name string

	// Failure, if set, is a guard: only failures that match it are excused.
	Failure *regexp.Regexp
	// Evidence, if set, is a guard too.
	Evidence *Evidence
	// Spares, if set, are protected tests that the rule lasts too long to cover.
	Spares *Protection
}

// A Selector picks tests by exactly one of Test, Tag and All. Scope and Project narrow it.
type Selector struct {
	Test    string `json:"test,omitempty"`
	Tag     string `json:"tag,omitempty"`
	All     bool   `json:"all,omitzero"`
	Scope   string `json:"scope,omitempty"`
	Project string `json:"project,omitempty"`
}

// IsName reports whether the selector picks a test by its name, which may fit several.
func (s Selector) IsName() bool { return s.Test != "" && !result.IsID(s.Test) }

func (s Selector) String() string {
	if s.All {
		return "every test"
	}
	return s.Test + s.Tag
}

// A Snapshot is what a run is judged by, frozen when it starts.
type Snapshot struct {
	// Rules are in the order in which they are tried.
	Rules []*Rule
	// Dormant rules excuse nothing in this run, and Dormancy says what they wait for.
	Dormant  []*Rule
	Dormancy string
	// Approval is the label without which some of the rules would be dormant.
	Approval string
	// Faults block the run, whatever its tests do.
	Faults   []Fault
	Warnings []string
	// Protection is the manifest's, if there is a manifest.
	Protection *Protection
}

// A Fault is something wrong with the source of the rules.
type Fault struct {
	Expired bool   `json:"expired,omitzero"` // else invalid
	Message string `json:"message"`
	// Unlabelled marks a sound entry that a change brings without the label that it needs.
	Unlabelled bool `json:"unlabelled,omitzero"`
}

// guardHolds reports whether every failure of r is one that the rule expects.
func (q *Rule) guardHolds(r *result.Result) bool {
	if q.Failure == nil || !r.Fails() {
		return true
	}
	failures := r.Failures()
	for _, f := range failures {
		if !meets(f, q.Failure) {
			return false
		}
	}
	return len(failures) > 0
}

// meets reports whether a failure is one that a guard expects. What was noted of its raw text holds over the text that is left.
func meets(f result.Failure, guard *regexp.Regexp) bool {
	if matched, noted := f.Guards[guard.String()]; noted {
		return matched
	}
	return guard.MatchString(f.Message) || !f.QuotesSource && guard.MatchString(f.Detail)
}
