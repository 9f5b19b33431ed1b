package rule

import (
	"slices"

	"sickbay/internal/core/result"
)

// SourceBaseCommit is the source of a rule that an experiment on the base commit has made, for one run.
const SourceBaseCommit = "base-commit"

// An Admission lets a test with no proven flake count as a known flake in one run, if it is shown to flake without the change.
type Admission struct {
	Spared     []string    `json:"spared,omitempty" doc:"The IDs of the tests that a person or an automation has enabled"`
	Protection *Protection `json:"protected,omitzero"`
}

// Admits reports whether an automation would be allowed to quarantine a result's test.
func (s Snapshot) Admits(r *result.Result) bool {
	if s.Admission == nil {
		return false
	}
	for _, protection := range []*Protection{s.Protection, s.Admission.Protection} {
		if protection != nil && protection.Covers(r) {
			return false
		}
	}
	for test, hasTest := r.Test, true; hasTest; test, hasTest = test.Parent() {
		if slices.Contains(s.Admission.Spared, test.ID()) {
			return false
		}
	}
	return true
}

// ForFlakeOnBase returns the rule for a test that has flaked on the base commit, as it failed here.
func ForFlakeOnBase(failed *result.Result, record FlakeRecord, reason string) *Rule {
	evidence := &Evidence{Record: record, NeedsPass: true}
	for _, signature := range failed.Signatures() {
		evidence.Signatures = append(evidence.Signatures, signature.ID())
	}
	return &Rule{
		Selector:  Selector{Test: failed.ID(), Scope: failed.Scope, Project: failed.Project},
		Name:      failed.Name(),
		Action:    Mute,
		Reason:    reason,
		Source:    SourceBaseCommit,
		Stored:    true,
		Automatic: true,
		Evidence:  evidence,
	}
}
