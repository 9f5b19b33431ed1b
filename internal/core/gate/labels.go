package gate

import (
	"cmp"
	"slices"
	"strings"
)

// PullRequestLabels are those that a pull request has when its build is gated.
type PullRequestLabels struct {
	Names      []string `json:"names,omitempty"`
	Unknown    string   `json:"unknown,omitempty" doc:"Why they could not be had"`
	Unknowable bool     `json:"unknowable,omitzero" doc:"This CI tells no job its labels"`
}

// Has reports whether the pull request has a label, in any case of its letters.
func (l PullRequestLabels) Has(label string) bool {
	return slices.ContainsFunc(l.Names, func(name string) bool { return strings.EqualFold(name, label) })
}

// firstRelyingOnLabel returns the first deciding part whose rules needed a label, or nil.
func firstRelyingOnLabel(runs []*RunVerdict) *RecordedPart {
	for _, part := range decidingParts(runs) {
		if part.Snapshot.Approval != "" {
			return part
		}
	}
	return nil
}

// judgeLabel blocks if a part relied on a label that is gone, as it may be when only the job that gates it is re-run.
// Where labels cannot be known at all, it blocks only a build to which some rule applied.
func judgeLabel(reliant *RecordedPart, labels *PullRequestLabels, anyRuleApplied bool) Verdict {
	v := Verdict{Decision: Pass}
	if reliant == nil || labels == nil || labels.Has(reliant.Snapshot.Approval) {
		return v
	}
	if labels.Unknowable && !anyRuleApplied {
		return v
	}

	trouble := cmp.Or(labels.Unknown, "the pull request no longer has it")
	reason := v.block(KindLabel, "%s ran with the label %q, and %s", reliant.Name(), reliant.Snapshot.Approval, trouble)
	reason.Advice = "Re-run all jobs. If it does have the label, --labels supplies it."
	return v
}
