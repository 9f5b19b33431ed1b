package history

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// Baseline returns the tests that a run is expected to have: those of the last complete,
// trusted run of its variant on its target branch.
//
// If that run had a failure, it may have stopped early itself, so the runs before it count too, back to one that had none.
func (s Service) Baseline(ctx context.Context, in api.BaselineIn) (api.Baseline, error) {
	o := in.Body.Origin
	if err := cmp.Or(checkSuite(ctx, model.RoleRead, in.Suite, o), partfile.CheckOrigin(o), refusal.CheckName("a branch", o.Target)); err != nil {
		return api.Baseline{}, err
	}
	suite, _, err := s.Store.Suite(ctx, in.Suite)
	if err != nil {
		return api.Baseline{}, err
	}
	branches := slices.Compact([]string{o.Branch, cmp.Or(suite.DefaultBranch, o.DefaultBranch, suite.Trunk())})
	if o.Target != "" {
		branches = []string{o.Target}
	}
	var candidates []*run
	for _, branch := range branches {
		seen := 0
		for r, err := range s.runs(ctx, store.Query{Suite: in.Suite, Branch: branch, Variant: &o.Variant, Trusted: true}) {
			if err != nil {
				return api.Baseline{}, err
			}
			r.deciding = slices.DeleteFunc(r.deciding, func(p *store.Part) bool { return p.Head.Origin.Subset })
			if r.Key != o.Run && r.Branch == branch && len(r.deciding) > 0 && r.whole() {
				candidates = append(candidates, r)
			}
			if seen++; seen == lookBack {
				break
			}
		}
	}
	return expect(ofStep(candidates, o.Step), in.Body.Ancestors), nil
}

// whole reports whether a trusted run, as far as can be seen, ran all its suite.
func (r *run) whole() bool {
	return r.Trusted && r.complete() && !slices.ContainsFunc(r.Parts, func(h partfile.Head) bool {
		return !h.Origin.Subset && slices.ContainsFunc(h.Reasons, func(k gate.ReasonKind) bool {
			return k == gate.KindInterrupted || k == gate.KindOutside || k == gate.KindExitCode || k == gate.KindNoTests && h.Origin.Shard.Count == 0
		})
	})
}

// ofStep narrows runs to one step of their job, if any of them has it, since each step runs its own tests.
func ofStep(runs []*run, step string) (narrowed []*run) {
	has := func(p *store.Part) bool { return step != "" && p.Head.Origin.Step == step }
	if !slices.ContainsFunc(runs, func(r *run) bool { return slices.ContainsFunc(r.deciding, has) }) {
		return runs
	}
	for _, r := range runs {
		own := *r
		// The shards of one step differ in their commands.
		if own.deciding = slices.DeleteFunc(slices.Clone(r.deciding), func(p *store.Part) bool { return !has(p) && p.Head.Origin.Shard.Count == 0 }); len(own.deciding) > 0 {
			narrowed = append(narrowed, &own)
		}
	}
	return narrowed
}

func (r *run) clean() bool {
	return !slices.ContainsFunc(r.deciding, func(p *store.Part) bool { return p.Head.Counts.Failed > 0 })
}

// expect takes runs newest first.
func expect(runs []*run, ancestors []string) (b api.Baseline) {
	var atAncestor map[int]bool
	if i := slices.IndexFunc(runs, func(r *run) bool { return slices.Contains(ancestors, r.Commit) }); i > 0 {
		atAncestor = map[int]bool{}
		for _, r := range backToClean(runs[i:]) {
			for p, n := range cases(r.deciding...) {
				atAncestor[p.Catalog.Cases[n].Twin] = true
			}
		}
	}
	listed := map[int]bool{}
	for _, r := range backToClean(runs) {
		for _, p := range r.deciding {
			for _, s := range p.Spans {
				b.Tests = appendExpected(b.Tests, p, s, listed, atAncestor)
			}
		}
	}
	return b
}

func appendExpected(tests []api.Expected, p *store.Part, s store.Span, listed, atAncestor map[int]bool) []api.Expected {
	for _, c := range p.Catalog.Cases[s.From:s.To] {
		if !listed[c.Twin] {
			listed[c.Twin] = true
			tests = append(tests, api.Expected{
				Case: c.Case, Commit: p.Head.Origin.Commit, Skipped: s.Outcome == result.Skipped, Newer: atAncestor != nil && !atAncestor[c.Twin],
			})
		}
	}
	return tests
}

func backToClean(runs []*run) []*run {
	if i := slices.IndexFunc(runs, (*run).clean); i >= 0 {
		return runs[:i+1]
	}
	return runs
}
