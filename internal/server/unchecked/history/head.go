package history

import (
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// JudgeAlone fills in a part's head with the verdict on that part alone, whatever its sender put there.
// It also links each result to the rule that applies to it.
func JudgeAlone(p *partfile.Part) {
	recorded := p.Evidence()
	verdict := gate.JudgeShare(recorded)
	p.Verdict = verdict.Decision
	p.Reasons = kindsOf(verdict.Reasons)
	p.Counts = verdict.Counts
	p.Unscoped = nil
	p.Micros = 0
	p.Labels = labelsOf(p.Executions)
	if p.Unfinished {
		return
	}

	applied := map[*result.Result]string{}
	for _, q := range verdict.Quarantined {
		applied[q.Result] = q.Rule.Source
	}
	for i, r := range recorded.Results {
		p.Results[i].Rule = applied[r]
		p.Micros += p.Results[i].Micros
	}
}

// labelsOf returns each label that some executions have, once.
func labelsOf(executions []partfile.Execution) []string {
	var labels []string
	for _, execution := range executions {
		if execution.Label != "" {
			labels = append(labels, execution.Label)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// kindsOf returns each kind that some reasons have, once.
func kindsOf(reasons []gate.Reason) []gate.ReasonKind {
	var kinds []gate.ReasonKind
	for _, reason := range reasons {
		if !slices.Contains(kinds, reason.Kind) {
			kinds = append(kinds, reason.Kind)
		}
	}
	return kinds
}

// blockedBy reports whether the verdict on a part alone has a reason of one of some kinds.
func blockedBy(head *partfile.Head, kinds ...gate.ReasonKind) bool {
	return slices.ContainsFunc(head.Reasons, func(kind gate.ReasonKind) bool { return slices.Contains(kinds, kind) })
}
