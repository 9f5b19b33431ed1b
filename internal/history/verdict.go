package history

import (
	"slices"
	"strings"

	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/rule"
	"sickbay/internal/store"
)

// sum gives the run its counts, and the verdict that gate.JudgeRun would. That needs each part whole, which a list has no time for.
func (r *run) sum() {
	blocked, sharded := len(r.Gaps) > 0, false
	var names []*rule.Rule
	for _, h := range r.Parts {
		r.Counts.Add(h.Counts)
		blocked, sharded = blocked || h.Verdict != gate.Pass, sharded || h.Origin.Shard.Count > 0
		for _, selector := range h.Unscoped {
			names = append(names, &rule.Rule{Selector: selector})
		}
	}
	empty := sharded && r.Counts.Tests == r.Counts.Skipped && !slices.ContainsFunc(r.deciding, spared)
	if r.Verdict = gate.Pass; blocked || empty || len(r.Parts) > 1 && r.fitsTwo(names) {
		r.Verdict = gate.Block
	}
}

// spared reports whether it was sickbay that left a part with nothing to run.
func spared(p *store.Part) bool {
	return p.Head.Lane == result.LaneQuarantine || slices.ContainsFunc(p.Spans, func(s store.Span) bool { return s.Withheld })
}

// fitsTwo reports whether one of some names fits two of the run's tests, and so excuses neither.
func (r *run) fitsTwo(names []*rule.Rule) bool {
	return slices.ContainsFunc(names, func(q *rule.Rule) bool {
		var alike []*result.Result
		for p, n := range cases(r.deciding...) {
			if c := &p.Catalog.Cases[n]; slices.ContainsFunc(c.Path, func(title string) bool { return strings.Contains(q.Test, title) }) {
				alike = append(alike, c.With(result.Passed))
			}
		}
		return len(rule.Match([]*rule.Rule{q}, alike).Fits(q)) > 1
	})
}
