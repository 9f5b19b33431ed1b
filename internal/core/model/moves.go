package model

import (
	"slices"
	"time"

	"sickbay/internal/core/move"
)

// A FormerName is what a rule's test was called before it moved or was renamed.
type FormerName struct {
	Named
	Until time.Time `json:"until"`
	// Commit is set for a link by hand, which git cannot show to a job. It is the trunk's commit at the time,
	// and on a branch that lacks it the rule still covers this name.
	Commit string `json:"commit,omitempty"`
}

// MovedTo returns the rule for its test under another name. Its terms stay as they are.
func (r Rule) MovedTo(present Named, at time.Time, commit string) Rule {
	former := FormerName{Named: Named{ID: r.TestID, Name: r.Name, Scope: r.Scope}, Until: at, Commit: commit}
	isTakenBack := func(name FormerName) bool { return name.ID == present.ID }
	r.Former = append(slices.DeleteFunc(slices.Clone(r.Former), isTakenBack), former)
	return r.For(present)
}

// MovedBack returns the rule as it was when its test had a former ID, if it was for that test then.
func (r Rule) MovedBack(formerID string) (Rule, bool) {
	at := slices.IndexFunc(r.Former, func(name FormerName) bool { return name.ID == formerID })
	if at < 0 {
		return r, false
	}
	back := r.For(r.Former[at].Named)
	back.Former = slices.Clone(r.Former[:at])
	return back, true
}

// For returns the rule with another name for its test.
func (r Rule) For(test Named) Rule {
	r.TestID = test.ID
	r.Name = test.Name
	r.Scope = test.Scope
	return r
}

// Following returns the snapshot for a checkout in which some tests have moved, and how many of its rules went with them.
// Such a rule no longer covers the old name, which another test may have. The rule of a test that is gone is left out
// if another test has moved into its name.
func (s Snapshot) Following(moves move.Set) (_ Snapshot, followed int) {
	var rules []Rule
	for _, r := range s.Rules {
		if r.Case == nil {
			rules = append(rules, r)
			continue
		}
		if present, _, moved := moves.Follow(*r.Case); moved {
			r = r.For(NamedOf(present.Test()))
			r.Former = nil
			followed++
		} else if moves.IsDisplaced(*r.Case) {
			continue
		}
		rules = append(rules, r)
	}
	s.Rules = rules
	return s, followed
}
