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
	for _, h := range r.Parts {
		r.Counts.Add(h.Counts)
		blocked = blocked || h.Verdict != gate.Pass
		sharded = sharded || h.Origin.Shard.Count > 0
	}
	empty := sharded && r.Counts.Tests == r.Counts.Skipped && !slices.ContainsFunc(r.deciding, spared)
	ambiguous := len(r.Parts) > 1 && r.hasAmbiguousExcuse(r.deciding)
	r.Verdict = gate.Pass
	if blocked || empty || ambiguous {
		r.Verdict = gate.Block
	}
}

// judgeTogether blocks the runs of one build on what only all its variants together can show.
func judgeTogether(runs []*run) {
	if len(runs) < 2 {
		return
	}
	var parts []*store.Part
	var build [][]*gate.Evidence
	for _, r := range runs {
		parts = append(parts, r.deciding...)
		build = append(build, []*gate.Evidence{r.Parts[0].Evidence()})
	}
	mixed := gate.MixedCommits(build)
	for _, r := range runs {
		if mixed != "" {
			r.Gaps = append(r.Gaps, mixed)
		}
		if mixed != "" || r.hasAmbiguousExcuse(parts) {
			r.Verdict = gate.Block
		}
	}
}

// spared reports whether it was sickbay that left a part with nothing to run.
func spared(p *store.Part) bool {
	return p.Head.Lane == result.LaneQuarantine || slices.ContainsFunc(p.Spans, func(s store.Span) bool { return s.Withheld })
}

// hasAmbiguousExcuse reports whether a name that excused a failure of the run fits two tests of some parts.
func (r *run) hasAmbiguousExcuse(among []*store.Part) bool {
	for _, h := range r.Parts {
		for _, selector := range h.Unscoped {
			if fitsTwo(&rule.Rule{Selector: selector}, among) {
				return true
			}
		}
	}
	return false
}

func fitsTwo(q *rule.Rule, parts []*store.Part) bool {
	var alike []*result.Result
	for p, n := range cases(parts...) {
		c := &p.Catalog.Cases[n]
		if slices.ContainsFunc(c.Path, func(title string) bool { return strings.Contains(q.Test, title) }) {
			alike = append(alike, c.With(result.Passed))
		}
	}
	return len(rule.Match([]*rule.Rule{q}, alike).Fits(q)) > 1
}
