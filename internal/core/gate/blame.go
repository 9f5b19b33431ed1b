package gate

import (
	"sickbay/internal/core/blame"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Attribute says whose a reason's failure is. Its result keeps that, and so does the part that has the result.
func (r *Reason) Attribute(whose result.Blame) {
	r.Result.Blame = &whose
	r.tellBlame()
}

// tellBlame puts into words what the reason's result has kept of whose failure it is.
func (r *Reason) tellBlame() {
	if whose := r.Result.Blame; whose != nil {
		r.History = whose.Message
		r.Offer = blame.Offer(whose.Kind)
	}
}

// Unattributed returns the reasons for failures of which it is not yet known whose they are.
func (v *Verdict) Unattributed() []*Reason {
	var reasons []*Reason
	for i, reason := range v.Reasons {
		if reason.Kind != KindFailure {
			continue
		}
		if whose := reason.Result.Blame; whose == nil || whose.Kind == result.BlameUnknown {
			reasons = append(reasons, &v.Reasons[i])
		}
	}
	return reasons
}

// A JobsFailures is some of the reasons for a build's failures, with a part that they are about.
type JobsFailures struct {
	// Part stands for all of its run's parts that have the same base commit.
	Part    *RecordedPart
	Reasons []*Reason
}

// GroupByJob sorts some reasons for failures by the run and base commit of the parts that have their results.
func GroupByJob(reasons []*Reason, parts []*RecordedPart) []JobsFailures {
	reasonFor := map[*result.Result]*Reason{}
	for _, reason := range reasons {
		reasonFor[reason.Result] = reason
	}
	type runAndBase struct {
		runKey
		base string
	}
	keyOf := func(part *RecordedPart) runAndBase { return runAndBase{runKey: part.runKey(), base: part.Origin.Base} }

	var groups []JobsFailures
	for _, alike := range groupInOrder(parts, keyOf) {
		group := JobsFailures{Part: alike[0]}
		for _, r := range resultsOf(alike) {
			if reason := reasonFor[r]; reason != nil {
				group.Reasons = append(group.Reasons, reason)
			}
		}
		if len(group.Reasons) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// explainInheritance says why the rule for a test that is broken at the base commit does not excuse its failure here.
func explainInheritance(miss *rule.Miss) string {
	if miss.Obstacle == rule.Protected {
		return "A protected test's inherited failures are not excused."
	}
	return "The failure that this test has at the base commit would be excused, but " + miss.Objection + "."
}
