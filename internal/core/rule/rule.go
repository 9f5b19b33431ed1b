// Package rule says which tests are quarantined. It does no I/O.
//
// A [Rule] has a [Selector], which picks tests, and perhaps a guard, which limits the failures that it excuses.
// [Match] applies rules to the results of a run.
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
	// Expires is when the rule ends, or zero if it never does.
	Expires time.Time
	// Since is when the rule was made, or zero if that is not known.
	Since time.Time
	// Source says where the rule is written: "test-quarantine.json:12", or a stored rule's ID.
	Source string
	// Stored marks a rule that comes from a history, and not from the manifest.
	Stored bool
	// OneSuite marks a manifest entry that names its suite. Any other entry is for all of the repository's suites.
	OneSuite bool
	// Automatic marks a rule that a monitor made. It covers only what was measured: no subtest, and no other project.
	Automatic bool
	// Name is the full name of the test, where the selector has its ID and the name is known.
	Name string

	// Failure, if set, is a guard: only failures that match it are excused.
	Failure *regexp.Regexp
	// Evidence, if set, is a guard: only failures that the test's history shows to be flakes are excused.
	Evidence *Evidence
	// Inherited, if set, is a guard: only failures that the base commit has too are excused.
	Inherited *Inheritance
	// ExceptProtected, if set, describes the protected tests that the rule does not cover, because it lasts too long.
	ExceptProtected *Protection
}

// leavesOutAsProtected reports whether a result's test is protected against a rule that lasts as long as this one.
func (q *Rule) leavesOutAsProtected(r *result.Result) bool {
	return q.ExceptProtected != nil && q.ExceptProtected.Covers(r)
}

// expectsFailuresOf reports whether a result gets past the rule's Failure guard: each of its failures must match.
// A test that fails with no text has nothing to match, and so does not get past.
func (q *Rule) expectsFailuresOf(r *result.Result) bool {
	if q.Failure == nil || !r.Fails() {
		return true
	}

	failures := r.Failures()
	for _, failure := range failures {
		if !matchesGuard(failure, q.Failure) {
			return false
		}
	}
	return len(failures) > 0
}

// matchesGuard reports whether a failure matches a guard's pattern.
// If secrets were stripped from the failure, what was noted of its raw text counts, and not the text that is left.
func matchesGuard(failure result.Failure, guard *regexp.Regexp) bool {
	if matched, noted := failure.Guards[guard.String()]; noted {
		return matched
	}
	if guard.MatchString(failure.Message) {
		return true
	}
	return !failure.QuotesSource && guard.MatchString(failure.Detail)
}

// MutesOf returns a rule that mutes each of some results, and no other test.
func MutesOf(results []*result.Result) []*Rule {
	var rules []*Rule
	for _, r := range results {
		rules = append(rules, &Rule{Selector: Selector{Test: r.ID(), Project: r.Project}, Action: Mute})
	}
	return rules
}
