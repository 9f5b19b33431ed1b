package history

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// A Run is a stored one, put together.
type Run struct {
	api.Run
	Opener   store.Mark
	Deciding []*store.Part
}

// Complete reports whether all of the suite's shards were delivered.
func (r *Run) Complete() bool {
	return len(r.Gaps) == 0 && slices.ContainsFunc(r.Parts, func(h partfile.Head) bool { return h.Lane != result.LaneQuarantine })
}

// CasesOf yields the number of the case of each of some parts' results.
func CasesOf(parts ...*store.Part) iter.Seq2[*store.Part, int] {
	return func(yield func(*store.Part, int) bool) {
		for _, p := range parts {
			for _, s := range p.Spans {
				for n := s.From; n < s.To; n++ {
					if !yield(p, n) {
						return
					}
				}
			}
		}
	}
}

// evidenceOf returns as much of one run's parts as the gate needs to tell which of them are re-runs.
func evidenceOf(parts []*store.Part) []*gate.RecordedPart {
	evidence := make([]*gate.RecordedPart, len(parts))
	for i, p := range parts {
		evidence[i] = p.Head.Evidence()
	}
	if !gate.ComparesTests(evidence) {
		return evidence
	}
	for i, p := range parts {
		for _, s := range p.Spans {
			for n := s.From; n < s.To; n++ {
				r := p.Catalog.Cases[n].With(s.Outcome)
				r.Withheld = s.Withheld
				evidence[i].Results = append(evidence[i].Results, r)
			}
		}
	}
	return evidence
}

// Assemble puts together the parts of one run, which are oldest first.
func Assemble(parts []*store.Part) *Run {
	evidence := evidenceOf(parts)
	deciding, o := gate.Deciding(evidence), parts[0].Head.Origin
	r := &Run{Opener: parts[0].Mark, Run: api.Run{
		Key: o.Run, Variant: o.Variant, Branch: o.Branch, Commit: o.Commit, Started: o.Started, Trusted: true, Gaps: gate.Gaps(deciding),
	}}
	for i, p := range parts {
		if slices.Contains(deciding, evidence[i]) {
			r.Parts, r.Deciding, r.Trusted = append(r.Parts, p.Head), append(r.Deciding, p), r.Trusted && p.Head.Trusted
		} else {
			r.Replaced = append(r.Replaced, p.Head)
		}
	}
	r.sum()
	return r
}

// RunsOf returns the runs of a key: that of one variant, or else of all.
func (s Reader) RunsOf(ctx context.Context, suite, key string, variant *string) (runs []*Run, _ error) {
	byVariant := map[string][]*store.Part{}
	for p, err := range s.store.Parts(ctx, store.Query{Suite: suite, Run: key, Variant: variant}) {
		if err != nil {
			return nil, err
		}
		byVariant[p.Variant] = append(byVariant[p.Variant], p)
	}
	for _, parts := range byVariant {
		slices.Reverse(parts)
		runs = append(runs, Assemble(parts))
	}
	slices.SortFunc(runs, func(a, b *Run) int { return cmp.Compare(a.Variant, b.Variant) })
	return runs, nil
}

// BuildOf returns the runs of a key, each with its verdict as a part of the whole.
func (s Reader) BuildOf(ctx context.Context, suite, key string) ([]*Run, error) {
	runs, err := s.RunsOf(ctx, suite, key, nil)
	if err != nil {
		return nil, err
	}
	return runs, s.JudgeTogether(ctx, runs)
}

// EachRun yields those whose first part a query picks, newest first.
func (s Reader) EachRun(ctx context.Context, q store.Query) iter.Seq2[*Run, error] {
	q.Openers = true
	return func(yield func(*Run, error) bool) {
		for opener, err := range s.store.Parts(ctx, q) {
			var found []*Run
			if err == nil {
				found, err = s.RunsOf(ctx, q.Suite, opener.Head.Origin.Run, &opener.Variant)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if len(found) > 0 && !yield(found[0], nil) {
				return
			}
		}
	}
}

// LookBack is how many runs are looked at for one that will do.
const LookBack = 200

// RanWholeSuite reports whether a trusted run, as far as can be seen, ran all its suite.
func (r *Run) RanWholeSuite() bool {
	return r.Trusted && r.Complete() && !slices.ContainsFunc(r.Parts, func(h partfile.Head) bool {
		return !h.Origin.Subset && slices.ContainsFunc(h.Reasons, func(k gate.ReasonKind) bool {
			return k == gate.KindInterrupted || k == gate.KindOutside || k == gate.KindExitCode || k == gate.KindNoTests && h.Origin.Shard.Count == 0
		})
	})
}

func (r *Run) HadNoFailure() bool {
	return !slices.ContainsFunc(r.Deciding, func(p *store.Part) bool { return p.Head.Counts.Failed > 0 })
}
