package history

import (
	"context"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/store"
)

// sum gives the run its counts, and its verdict from its parts' heads. With judgeTogether, that comes to what the gate would say.
// The gate needs each part whole, which a list has no time for.
func (r *Run) sum() {
	blocked, sharded := len(r.Gaps) > 0, false
	for _, h := range r.Parts {
		r.Counts.Add(h.Counts)
		blocked = blocked || h.Verdict != gate.Pass
		sharded = sharded || h.Origin.Shard.Count > 0
	}
	empty := sharded && r.Counts.Tests == r.Counts.Skipped && !slices.ContainsFunc(r.Deciding, spared)
	r.Verdict = gate.Pass
	if blocked || empty {
		r.Verdict = gate.Block
	}
}

// JudgeTogether blocks the runs of one build on what only all its parts together can show.
func (s Reader) JudgeTogether(ctx context.Context, runs []*Run) error {
	var parts []*store.Part
	var heads [][]*gate.RecordedPart
	for _, r := range runs {
		parts = append(parts, r.Deciding...)
		heads = append(heads, []*gate.RecordedPart{r.Parts[0].Evidence()})
	}
	if len(parts) < 2 {
		return nil
	}
	mixed := gate.MixedCommits(heads)
	readBuild := sync.OnceValues(func() ([][]*gate.RecordedPart, error) { return s.readWhole(ctx, runs) })
	for i, r := range runs {
		switch {
		case mixed != "":
			r.Gaps = append(r.Gaps, mixed)
			r.Verdict = gate.Block
		case r.Verdict == gate.Pass && r.reliesOnAmbiguousName(parts):
			// Another rule may cover the same test, so this rare case is left to the gate.
			build, err := readBuild()
			if err != nil {
				return err
			}
			r.Verdict = gate.JudgeRunOf(build, build[i]).Decision
		}
	}
	return nil
}

// readWhole returns the deciding parts of each of some runs, with their results and rules.
func (s Reader) readWhole(ctx context.Context, runs []*Run) ([][]*gate.RecordedPart, error) {
	build := make([][]*gate.RecordedPart, len(runs))
	for i, r := range runs {
		for _, p := range r.Deciding {
			whole, err := s.store.Whole(ctx, p)
			if err != nil {
				return nil, err
			}
			build[i] = append(build[i], whole.Evidence())
		}
	}
	return build, nil
}

// spared reports whether it was sickbay that left a part with nothing to run.
func spared(p *store.Part) bool {
	return p.Head.Lane == result.LaneQuarantine || slices.ContainsFunc(p.Spans, func(s store.Span) bool { return s.Withheld })
}

// reliesOnAmbiguousName reports whether a name that excused or left out a test of the run fits two tests of some parts.
func (r *Run) reliesOnAmbiguousName(among []*store.Part) bool {
	var rules []*rule.Rule
	var names []string
	seen := map[rule.Selector]bool{}
	for _, h := range r.Parts {
		for _, selector := range h.Unscoped {
			if !seen[selector] {
				seen[selector] = true
				rules = append(rules, &rule.Rule{Selector: selector})
				names = append(names, selector.Test)
			}
		}
	}
	if len(rules) == 0 {
		return false
	}
	matches := rule.Match(rules, testsMentionedIn(strings.Join(names, "\n"), among))
	return slices.ContainsFunc(rules, func(q *rule.Rule) bool { return len(matches.Fits(q)) > 1 })
}

// testsMentionedIn returns the few tests of some parts that have a title in a text. No name in it can fit any other.
func testsMentionedIn(text string, parts []*store.Part) (tests []*result.Result) {
	for p, n := range CasesOf(parts...) {
		c := &p.Catalog.Cases[n]
		if slices.ContainsFunc(c.Path, func(title string) bool { return strings.Contains(text, title) }) {
			tests = append(tests, c.With(result.Passed))
		}
	}
	return tests
}

// Judge gives a part its verdict, and links each result to the rule that applies to it.
func Judge(p *partfile.Part) {
	p.Verdict, p.Reasons, p.Counts, p.Micros, p.Unscoped = gate.Block, []gate.ReasonKind{gate.KindIncomplete}, gate.Counts{}, 0, nil
	if p.Unfinished {
		return
	}
	e := p.Evidence()
	v := gate.JudgeShare(e)
	p.Verdict, p.Reasons, p.Counts = v.Decision, nil, v.Counts
	for _, r := range v.Reasons {
		if !slices.Contains(p.Reasons, r.Kind) {
			p.Reasons = append(p.Reasons, r.Kind)
		}
	}
	applied := map[*result.Result]string{}
	for _, q := range v.Quarantined {
		applied[q.Result] = q.Rule.Source
		reliedOn := q.Result.Fails() || q.Result.Withheld
		if by := q.Rule.Selector; reliedOn && by.IsName() && !slices.Contains(p.Unscoped, by) {
			p.Unscoped = append(p.Unscoped, by)
		}
	}
	for i, r := range e.Results {
		p.Results[i].Rule, p.Micros = applied[r], p.Micros+p.Results[i].Micros
	}
}
