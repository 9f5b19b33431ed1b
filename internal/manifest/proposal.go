package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/rule"
)

// A Proposal is a change that is yet to be merged: a pull request, or a push to a branch that is not the default.
// Its functions may reach the network, so they are called only if the answer matters.
type Proposal struct {
	// Base is the copy on the branch that it is for, or nil if none is to be had.
	Base *Manifest
	// Fork returns the copy that the change started from, or nil. The base may have moved on since.
	Fork func() *Manifest
	// Labels returns the pull request's, or else says why they cannot be known.
	Labels func() (labels []string, unknown string)
}

// policy returns the one that judges a change to m, and whether it is the base's. A change cannot loosen it.
func (p Proposal) policy(m *Manifest) (_ Policy, isBase bool) {
	if p.Base == nil || p.Base.unreadable {
		own := m.Policy
		own.ChangesOnly = false
		return own, false
	}
	base := p.Base.Policy
	base.Suites = m.Policy.Suites // which bound nothing, and must follow the repository's projects
	if len(p.Base.faults) > 0 {   // what could be read of it holds, and the label may be what could not
		base.Label, base.ChangesOnly = cmp.Or(base.Label, m.Policy.Label), false
	}
	return base, true
}

// Proposed returns what the manifest would grant a suite if a change were approved. Its
// entries must fit the base's policy, and its own too, which holds once it is merged.
func (m *Manifest) Proposed(p Proposal, suite string, now time.Time) rule.Snapshot {
	own := m.Snapshot(suite, now)
	policy, isBase := p.policy(m)
	if !isBase {
		if len(own.Rules) > 0 {
			own.Warnings = append(own.Warnings, "no manifest could be read from the base branch, so this change is judged by its own policy")
		}
		return own
	}
	judged := *m
	judged.Policy = policy
	s := judged.Snapshot(suite, now)
	for i, f := range s.Faults {
		if !slices.Contains(own.Faults, f) {
			s.Faults[i].Message += ". That is the base branch's policy, so merge any change to it first"
			own.Faults = append(own.Faults, s.Faults[i])
		}
	}
	if s.Faults = own.Faults; len(s.Faults) > 0 {
		s.Rules = nil
	}
	return s
}

// Approved returns what the manifest grants a suite in a change. Entries that lack the label that they need are dormant.
func (m *Manifest) Approved(p Proposal, suite string, now time.Time) rule.Snapshot {
	s := m.Proposed(p, suite, now)
	policy, _ := p.policy(m)
	if policy.Label == "" {
		return s
	}
	var granted, waiting []*rule.Rule
	for _, q := range s.Rules {
		if policy.ChangesOnly && p.inherits(m, q) {
			granted = append(granted, q)
		} else {
			waiting = append(waiting, q)
		}
	}
	if waiting == nil {
		return s
	}
	labels, unknown := p.Labels()
	if HasLabel(labels, policy.Label) {
		s.Approval = policy.Label
		return s
	}
	s.Rules, s.Dormant = granted, waiting
	if s.Dormancy = fmt.Sprintf("it needs a pull request with the label %q", policy.Label); unknown != "" {
		s.Dormancy += ", and " + unknown + "; --labels supplies them"
	}
	which := "the manifest's entries"
	if policy.ChangesOnly {
		which = "the entries that are new or changed here"
	}
	s.Warnings = append(s.Warnings, fmt.Sprintf("no exception is made for %s (%d): %s", which, len(waiting), s.Dormancy))
	return s
}

// HasLabel compares labels as GitHub does, in any case.
func HasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(has string) bool { return strings.EqualFold(has, label) })
}

// inherits reports whether the change leaves the entry behind a rule as it found it.
func (p Proposal) inherits(m *Manifest, q *rule.Rule) bool {
	has := func(other *Manifest, e Entry) bool { return other != nil && slices.ContainsFunc(other.Entries, e.same) }
	// Entries can share a line, and then share their fate.
	return !slices.ContainsFunc(m.Entries, func(e Entry) bool {
		return e.Source == q.Source && e.Selector == q.Selector && !has(p.Base, e) && !has(p.Fork(), e)
	})
}

func (e Entry) same(other Entry) bool {
	if (e.Failure == nil) != (other.Failure == nil) || e.Failure != nil && e.Failure.String() != other.Failure.String() {
		return false
	}
	a, b := e.Rule, other.Rule
	a.Source, a.Failure, b.Source, b.Failure = "", nil, "", nil
	return a == b && e.Suite == other.Suite
}
