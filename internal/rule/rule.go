// Package rule says which tests are quarantined. It does no I/O.
package rule

import (
	"regexp"
	"time"

	"sickbay/internal/result"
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
	Expires              time.Time
	// Source says where the rule is written, such as "test-quarantine.json:12".
	Source string

	// Failure, if set, is a guard: only failures that match it are excused.
	Failure *regexp.Regexp
	// Spares, if set, are protected tests that the rule lasts too long to cover.
	Spares *Protection
}

// A Selector picks tests by exactly one of Test and Tag. Scope and Project narrow it.
type Selector struct {
	Test    string `json:"test,omitempty"`
	Tag     string `json:"tag,omitempty"`
	Scope   string `json:"scope,omitempty"`
	Project string `json:"project,omitempty"`
}

func (s Selector) String() string { return s.Test + s.Tag }

// A Snapshot is what a run is judged by, frozen when it starts.
type Snapshot struct {
	// Rules are in the order in which they are tried.
	Rules []*Rule
	// Faults block the run, whatever its tests do.
	Faults   []Fault
	Warnings []string
}

// A Fault is something wrong with the source of the rules.
type Fault struct {
	Expired bool // else invalid
	Message string
}

// guardHolds reports whether every failure of r is one that the rule expects.
func (q *Rule) guardHolds(r *result.Result) bool {
	if q.Failure == nil || !r.Fails() {
		return true
	}
	failures := r.Failures()
	for _, f := range failures {
		if !q.Failure.MatchString(f.Message) && (f.QuotesSource || !q.Failure.MatchString(f.Detail)) {
			return false
		}
	}
	return len(failures) > 0
}
