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
	// Labels returns the pull request's labels, or else says why they cannot be known.
	Labels func() (labels []string, unknown string)
}

// whyBaseIsUnknown says why the base's policy and entries are not known, or returns "".
func (p Proposal) whyBaseIsUnknown() string {
	if p.Base != nil && p.Base.unreadable {
		return "the base branch's manifest is not valid JSON, so its policy is unknown; merge a repair of it first"
	}
	return p.NoBase
}

// hasPolicy reports whether the base has a policy to judge the change by.
func (p Proposal) hasPolicy() bool { return p.Base != nil && !p.Base.unreadable }

// policy returns the policy that judges a change to m. That is the base's, so that
// a change cannot loosen it, but the first manifest brings its own.
func (p Proposal) policy(m *Manifest) Policy {
	if !p.hasPolicy() {
		return m.Policy
	}

	policy := p.Base.Policy
	// The list of suites bounds nothing, and must follow the repository's projects.
	policy.Suites = m.Policy.Suites
	// What could be read of a faulty policy holds, but the label may be what could not be read.
	if p.baseHasFaults() {
		policy.Label = cmp.Or(policy.Label, m.Policy.Label)
	}
	return policy
}

// baseHasFaults reports whether the base can be read, but has a fault outside its entries.
func (p Proposal) baseHasFaults() bool { return p.hasPolicy() && len(p.Base.faults) > 0 }

// Proposed returns what the manifest would grant a suite if a change were approved. Its
// entries must fit the base's policy, and its own too, which holds once it is merged.
func (m *Manifest) Proposed(p Proposal, suite string, now time.Time) rule.Snapshot {
	own := m.Snapshot(suite, now)
	if !p.hasPolicy() {
		return own
	}

	underBasePolicy := *m
	underBasePolicy.Policy = p.policy(m)
	s := underBasePolicy.Snapshot(suite, now)

	faults := own.Faults
	for _, f := range s.Faults {
		if !slices.Contains(faults, f) {
			f.Message += ". That is the base branch's policy, so merge any change to it first"
			faults = append(faults, f)
		}
	}
	s.Faults = faults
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
	if why := p.whyBaseIsUnknown(); why != "" {
		return suspendAll(s, why)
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
	allNeedLabel := !policy.ChangesOnly || p.baseHasFaults()
	labelMatters := len(changed) > 0 || (allNeedLabel && len(s.Rules) > 0)
	if !labelMatters {
		return s
	}

	why := p.whyUnlabelled(policy.Label)
	if why == "" {
		s.Approval = policy.Label
		return s
	}
	for _, e := range changed {
		message := fmt.Sprintf("%s: the entry for %q is new or changed here, so %s", e.Source, e.Selector, why)
		s.Faults = append(s.Faults, rule.Fault{Unlabelled: true, Message: message})
	}
	if allNeedLabel {
		return suspendAll(s, why)
	}
	return suspendChanged(s, changed, why)
}

// whyUnlabelled says why the change does not count as having a label, or returns "" if it has it.
func (p Proposal) whyUnlabelled(label string) string {
	labels, unknown := p.Labels()
	if HasLabel(labels, label) {
		return ""
	}
	why := fmt.Sprintf("it needs a pull request with the label %q", label)
	if unknown != "" {
		why += ", and " + unknown + "; --labels supplies them"
	}
	return why
}

// Checked returns what Proposed does, and adds what would keep the change from being approved.
// It makes no rule dormant, so that all are there to be checked.
func (m *Manifest) Checked(p Proposal, suite string, now time.Time) rule.Snapshot {
	s := m.Proposed(p, suite, now)
	if why := p.whyBaseIsUnknown(); why != "" && len(m.Entries) > 0 {
		s.Warnings = append(s.Warnings, "no entry will excuse a failure in this change: "+why)
	}
	if p.policy(m).ChangesOnly {
		s.Faults = m.Approved(p, suite, now).Faults
	}
	if m.mayAddUnlabelled(p) {
		message := fmt.Sprintf("this change lacks the label %q, and nothing shows that it adds no entry: %s",
			m.Policy.Label, p.NoBase)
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

// suspendAll makes all of a snapshot's rules dormant.
func suspendAll(s rule.Snapshot, why string) rule.Snapshot {
	return suspend(s, func(*rule.Rule) bool { return true }, "the manifest's entries", why)
}

// suspendChanged makes the rules of the changed entries dormant.
func suspendChanged(s rule.Snapshot, changed []Entry, why string) rule.Snapshot {
	isChanged := func(q *rule.Rule) bool {
		// Entries for one selector can share a line, and then share their fate.
		return slices.ContainsFunc(changed, func(e Entry) bool { return e.Source == q.Source && e.Selector == q.Selector })
	}
	return suspend(s, isChanged, "the entries that are new or changed here", why)
}

// suspend makes the rules that mustWait picks dormant, and adds a warning that gives their description and says why.
func suspend(s rule.Snapshot, mustWait func(*rule.Rule) bool, description, why string) rule.Snapshot {
	var granted []*rule.Rule
	for _, q := range s.Rules {
		if mustWait(q) {
			s.Dormant = append(s.Dormant, q)
		} else {
			granted = append(granted, q)
		}
	}
	if len(s.Dormant) == 0 {
		return s
	}

	s.Rules = granted
	s.Dormancy = why
	s.Warnings = append(s.Warnings, fmt.Sprintf("no exception is made for %s (%d): %s", description, len(s.Dormant), why))
	return s
}

// HasLabel reports whether a label is among some labels. Like GitHub, it ignores case.
func HasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(candidate string) bool { return strings.EqualFold(candidate, label) })
}

// inherits reports whether the change leaves an entry as it found it.
func (p Proposal) inherits(e Entry) bool {
	return p.Base.has(e) || p.Fork().has(e)
}
