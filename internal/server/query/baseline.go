package query

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// Baseline returns the tests that a run is expected to have: those of the last complete,
// trusted run of its variant on its target branch.
//
// If that run had a failure, it may have stopped early itself, so the runs before it count too, back to one that had none.
func (s Service) Baseline(ctx context.Context, in api.BaselineIn) (api.Baseline, error) {
	o := in.Body.Origin
	if err := cmp.Or(access.RequireOrigin(ctx, model.RoleRead, in.Suite, o), partfile.CheckOrigin(o), refusal.CheckName("a branch", o.Target)); err != nil {
		return api.Baseline{}, err
	}
	suite, _, err := s.store.Suite(ctx, in.Suite)
	if err != nil {
		return api.Baseline{}, err
	}
	branches := slices.Compact([]string{o.Branch, cmp.Or(suite.DefaultBranch, o.DefaultBranch, suite.Trunk())})
	if o.Target != "" {
		branches = []string{o.Target}
	}
	var candidates []*history.Run
	for _, branch := range branches {
		seen := 0
		for r, err := range s.history.EachRun(ctx, store.Query{Suite: in.Suite, Branch: branch, Variant: &o.Variant, Trusted: true}) {
			if err != nil {
				return api.Baseline{}, err
			}
			r.Deciding = slices.DeleteFunc(r.Deciding, func(p *store.Part) bool { return p.Head.Origin.Subset })
			if r.Key != o.Run && r.Branch == branch && len(r.Deciding) > 0 && r.RanWholeSuite() {
				candidates = append(candidates, r)
			}
			if seen++; seen == history.LookBack {
				break
			}
		}
	}
	return expect(ofStep(candidates, o.Step), in.Body.Ancestors), nil
}

// ofStep narrows runs to one step of their job, if any of them has it, since each step runs its own tests.
func ofStep(runs []*history.Run, step string) (narrowed []*history.Run) {
	has := func(p *store.Part) bool { return step != "" && p.Head.Origin.Step == step }
	if !slices.ContainsFunc(runs, func(r *history.Run) bool { return slices.ContainsFunc(r.Deciding, has) }) {
		return runs
	}
	for _, r := range runs {
		own := *r
		// The shards of one step differ in their commands.
		if own.Deciding = slices.DeleteFunc(slices.Clone(r.Deciding), func(p *store.Part) bool { return !has(p) && p.Head.Origin.Shard.Count == 0 }); len(own.Deciding) > 0 {
			narrowed = append(narrowed, &own)
		}
	}
	return narrowed
}

// expect takes runs newest first.
func expect(runs []*history.Run, ancestors []string) (b api.Baseline) {
	var atAncestor map[int]bool
	if i := slices.IndexFunc(runs, func(r *history.Run) bool { return slices.Contains(ancestors, r.Commit) }); i > 0 {
		atAncestor = map[int]bool{}
		for _, r := range backToClean(runs[i:]) {
			for p, n := range history.CasesOf(r.Deciding...) {
				atAncestor[p.Catalog.Cases[n].FirstInProject] = true
			}
		}
	}
	listed := map[int]bool{}
	for _, r := range backToClean(runs) {
		for _, p := range r.Deciding {
			for _, s := range p.Spans {
				b.Tests = appendExpected(b.Tests, p, s, listed, atAncestor)
			}
		}
	}
	return b
}

func appendExpected(tests []api.Expected, p *store.Part, s store.Span, listed, atAncestor map[int]bool) []api.Expected {
	for _, c := range p.Catalog.Cases[s.From:s.To] {
		if !listed[c.FirstInProject] {
			listed[c.FirstInProject] = true
			tests = append(tests, api.Expected{
				Case: c.Case, Commit: p.Head.Origin.Commit, Skipped: s.Outcome == result.Skipped, Newer: atAncestor != nil && !atAncestor[c.FirstInProject],
			})
		}
	}
	return tests
}

func backToClean(runs []*history.Run) []*history.Run {
	if i := slices.IndexFunc(runs, (*history.Run).HadNoFailure); i >= 0 {
		return runs[:i+1]
	}
	return runs
}
