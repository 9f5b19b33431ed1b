package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/rule"
)

// A Proposal is a change that is yet to be merged: a pull request, or a push to a branch that is not the default.
// Its functions may reach the network, so they are called only if the answer matters.
type Proposal struct {
	// Base is the copy on the branch that it is for. It is nil if that branch has none, or cannot be read.
	Base *Manifest
	// NoBase says why the branch cannot be read and what to do about that. It is empty if it can.
	NoBase string
	// Fork returns the copy that the change started from, or nil. The base may have moved on since.
	Fork func() *Manifest
	// Labels returns the pull request's, or else says why they cannot be known.
	Labels func() (labels []string, unknown string)
}

// whyUnjudged says why the base's policy and entries are not known, or returns "".
func (p Proposal) whyUnjudged() string {
	if p.Base != nil && p.Base.unreadable {
		return "the base branch's manifest is not valid JSON, so its policy is unknown; merge a repair of it first"
	}
	return p.NoBase
}

// hasPolicy reports whether the base has a policy to judge the change by.
func (p Proposal) hasPolicy() bool { return p.Base != nil && !p.Base.unreadable }

// policy returns the one that judges a change to m. A change cannot loosen it, but the first manifest brings its own.
func (p Proposal) policy(m *Manifest) Policy {
	if !p.hasPolicy() {
		return m.Policy
	}
	base := p.Base.Policy
	base.Suites = m.Policy.Suites // which bound nothing, and must follow the repository's projects
	if len(p.Base.faults) > 0 {   // what could be read of it holds, and the label may be what could not
		base.Label = cmp.Or(base.Label, m.Policy.Label)
	}
	return base
}

// Proposed returns what the manifest would grant a suite if a change were approved. Its
// entries must fit the base's policy, and its own too, which holds once it is merged.
func (m *Manifest) Proposed(p Proposal, suite string, now time.Time) rule.Snapshot {
	own := m.Snapshot(suite, now)
	if !p.hasPolicy() {
		return own
	}
	judged := *m
	judged.Policy = p.policy(m)
	s := judged.Snapshot(suite, now)
	for i, f := range s.Faults {
		if !slices.Contains(own.Faults, f) {
			s.Faults[i].Message += ". That is the base branch's policy, so merge any change to it first"
			own.Faults = append(own.Faults, s.Faults[i])
		}
	}
	s.Faults = own.Faults
	if len(s.Faults) > 0 {
		s.Rules = nil
	}
	return s
}

// Approved returns what the manifest grants a suite in a change.
//
// Entries that lack the label that they need are dormant, and so are all where the base cannot be read.
// Under labelFor "changes", an unlabelled change is a fault too: once merged, its entry would need no label.
func (m *Manifest) Approved(p Proposal, suite string, now time.Time) rule.Snapshot {
	s := m.Proposed(p, suite, now)
	if len(s.Faults) > 0 {
		return s
	}
	if why := p.whyUnjudged(); why != "" {
		return suspend(s, func(*rule.Rule) bool { return true }, "the manifest's entries", why)
	}
	policy := p.policy(m)
	if policy.Label == "" {
		return s
	}
	var changed []Entry
	if policy.ChangesOnly {
		changed = slices.DeleteFunc(slices.Clone(m.Entries), p.inherits)
	}
	// A base with a fault grants nothing itself, so there is nothing to inherit from it.
	allNeedLabel := !policy.ChangesOnly || p.hasPolicy() && len(p.Base.faults) > 0
	needsLabel := func(q *rule.Rule) bool {
		// Entries can share a line, and then share their fate.
		return allNeedLabel || slices.ContainsFunc(changed, func(e Entry) bool { return e.Source == q.Source && e.Selector == q.Selector })
	}
	if len(changed) == 0 && !slices.ContainsFunc(s.Rules, needsLabel) {
		return s
	}
	labels, unknown := p.Labels()
	if HasLabel(labels, policy.Label) {
		s.Approval = policy.Label
		return s
	}
	why := fmt.Sprintf("it needs a pull request with the label %q", policy.Label)
	if unknown != "" {
		why += ", and " + unknown + "; --labels supplies them"
	}
	for _, e := range changed {
		message := fmt.Sprintf("%s: the entry for %q is new or changed here, so %s", e.Source, e.Selector, why)
		s.Faults = append(s.Faults, rule.Fault{Unlabelled: true, Message: message})
	}
	if allNeedLabel {
		return suspend(s, needsLabel, "the manifest's entries", why)
	}
	return suspend(s, needsLabel, "the entries that are new or changed here", why)
}

// Checked returns what Proposed does, with what would keep the change from being approved. Its rules are all there to be checked.
func (m *Manifest) Checked(p Proposal, suite string, now time.Time) rule.Snapshot {
	s := m.Proposed(p, suite, now)
	if why := p.whyUnjudged(); why != "" && len(m.Entries) > 0 {
		s.Warnings = append(s.Warnings, "no entry will excuse a failure in this change: "+why)
	}
	if p.policy(m).ChangesOnly {
		s.Faults = m.Approved(p, suite, now).Faults
	}
	if m.mayAddUnlabelled(p) {
		message := fmt.Sprintf("this change lacks the label %q, and nothing shows that it adds no entry: %s", m.Policy.Label, p.NoBase)
		s.Faults = append(s.Faults, rule.Fault{Unlabelled: true, Message: message})
	}
	return s
}

// mayAddUnlabelled reports whether a change that lacks the label has entries, and no base to show that they are not new.
func (m *Manifest) mayAddUnlabelled(p Proposal) bool {
	if p.NoBase == "" || m.Policy.Label == "" || len(m.Entries) == 0 {
		return false
	}
	labels, _ := p.Labels()
	return !HasLabel(labels, m.Policy.Label)
}

// suspend makes some of a snapshot's rules dormant. The warning calls them by the words in which, and says why.
func suspend(s rule.Snapshot, waits func(*rule.Rule) bool, which, why string) rule.Snapshot {
	var granted []*rule.Rule
	for _, q := range s.Rules {
		if waits(q) {
			s.Dormant = append(s.Dormant, q)
		} else {
			granted = append(granted, q)
		}
	}
	if len(s.Dormant) > 0 {
		s.Rules = granted
		s.Dormancy = why
		s.Warnings = append(s.Warnings, fmt.Sprintf("no exception is made for %s (%d): %s", which, len(s.Dormant), why))
	}
	return s
}

// HasLabel compares labels as GitHub does, in any case.
func HasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(has string) bool { return strings.EqualFold(has, label) })
}

// inherits reports whether the change leaves an entry as it found it.
func (p Proposal) inherits(e Entry) bool {
	isIn := func(m *Manifest) bool { return m != nil && slices.ContainsFunc(m.Entries, e.same) }
	return isIn(p.Base) || isIn(p.Fork())
}

func (e Entry) same(other Entry) bool {
	if (e.Failure == nil) != (other.Failure == nil) || e.Failure != nil && e.Failure.String() != other.Failure.String() {
		return false
	}
	a, b := e.Rule, other.Rule
	a.Source, a.Failure, b.Source, b.Failure = "", nil, "", nil
	return a == b && e.Suite == other.Suite
}
