package history

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// A run is a stored one, put together.
type run struct {
	api.Run
	opener   store.Mark
	deciding []*store.Part
}

// complete reports whether all of the suite's shards were delivered.
func (r *run) complete() bool {
	return len(r.Gaps) == 0 && slices.ContainsFunc(r.Parts, func(h partfile.Head) bool { return h.Lane != result.LaneQuarantine })
}

// cases yields the number of the case of each of some parts' results.
func cases(parts ...*store.Part) iter.Seq2[*store.Part, int] {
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

// assemble puts together the parts of one run, which are oldest first.
func assemble(parts []*store.Part) *run {
	evidence := evidenceOf(parts)
	deciding, o := gate.Deciding(evidence), parts[0].Head.Origin
	r := &run{opener: parts[0].Mark, Run: api.Run{
		Key: o.Run, Variant: o.Variant, Branch: o.Branch, Commit: o.Commit, Started: o.Started, Trusted: true, Gaps: gate.Gaps(deciding),
	}}
	for i, p := range parts {
		if slices.Contains(deciding, evidence[i]) {
			r.Parts, r.deciding, r.Trusted = append(r.Parts, p.Head), append(r.deciding, p), r.Trusted && p.Head.Trusted
		} else {
			r.Replaced = append(r.Replaced, p.Head)
		}
	}
	r.sum()
	return r
}

// runsOf returns the runs of a key: that of one variant, or else of all.
func (s Service) runsOf(ctx context.Context, suite, key string, variant *string) (runs []*run, _ error) {
	byVariant := map[string][]*store.Part{}
	for p, err := range s.Store.Parts(ctx, store.Query{Suite: suite, Run: key, Variant: variant}) {
		if err != nil {
			return nil, err
		}
		byVariant[p.Variant] = append(byVariant[p.Variant], p)
	}
	for _, parts := range byVariant {
		slices.Reverse(parts)
		runs = append(runs, assemble(parts))
	}
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Compare(a.Variant, b.Variant) })
	return runs, nil
}

// buildOf returns the runs of a key, each with its verdict as a part of the whole.
func (s Service) buildOf(ctx context.Context, suite, key string) ([]*run, error) {
	runs, err := s.runsOf(ctx, suite, key, nil)
	if err != nil {
		return nil, err
	}
	return runs, s.judgeTogether(ctx, runs)
}

// runs yields those whose first part a query picks, newest first.
func (s Service) runs(ctx context.Context, q store.Query) iter.Seq2[*run, error] {
	q.Openers = true
	return func(yield func(*run, error) bool) {
		for opener, err := range s.Store.Parts(ctx, q) {
			var found []*run
			if err == nil {
				found, err = s.runsOf(ctx, q.Suite, opener.Head.Origin.Run, &opener.Variant)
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

// Runs returns a page of a suite's runs.
func (s Service) Runs(ctx context.Context, in api.ListRunsIn) (page api.Page[api.Run], _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), refusal.CheckName("a branch", in.Branch), refusal.CheckName("a variant", in.Variant)); err != nil {
		return page, err
	}
	q := store.Query{Suite: in.Suite, Branch: in.Branch}
	if in.Variant != "" {
		q.Variant = &in.Variant
	}
	if in.Cursor != "" {
		q.Before = &store.Mark{}
		if _, err := fmt.Sscanf(in.Cursor, "%d.%d", &q.Before.Started, &q.Before.Seq); err != nil {
			return page, refusal.ErrCursor
		}
	}
	q.Openers = true
	builds := map[string][]*run{}
	for opener, err := range s.Store.Parts(ctx, q) {
		if err == nil && builds[opener.Run] == nil {
			builds[opener.Run], err = s.buildOf(ctx, in.Suite, opener.Run)
		}
		if err != nil {
			return page, err
		}
		i := slices.IndexFunc(builds[opener.Run], func(r *run) bool { return r.Variant == opener.Variant })
		if i < 0 { // it reached the end of its retention just now
			continue
		}
		r := builds[opener.Run][i]
		if page.Items = append(page.Items, r.Run); len(page.Items) == in.Size() {
			page.Next = fmt.Sprintf("%d.%d", r.opener.Started, r.opener.Seq)
			break
		}
	}
	return page, nil
}

// Run returns the runs of a key, of which there may be none.
func (s Service) Run(ctx context.Context, in api.RunIn) (all []api.Run, _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), refusal.CheckName("a run's key", in.Run)); err != nil {
		return nil, err
	}
	runs, err := s.buildOf(ctx, in.Suite, in.Run)
	for _, r := range runs {
		all = append(all, r.Run)
	}
	return all, err
}

// Part returns one part, whole.
func (s Service) Part(ctx context.Context, in api.PartIn) (*partfile.Part, error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), refusal.CheckName("a part's ID", in.ID)); err != nil {
		return nil, err
	}
	for p, err := range s.Store.Parts(ctx, store.Query{Suite: in.Suite, ID: in.ID}) {
		if err != nil {
			return nil, err
		}
		return s.Store.Whole(ctx, p)
	}
	return nil, refusal.NotFound("the suite %s has no part %.100q", in.Suite, in.ID)
}

// lookBack is how many runs are looked at for one that will do.
const lookBack = 200

// Latest returns the key of the latest completed run on a branch, or on any, and the tests of all its completed variants.
func (s Service) Latest(ctx context.Context, suite, branch string) (key string, tests []*result.Result, _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, suite), refusal.CheckName("a branch", branch)); err != nil {
		return "", nil, err
	}
	seen := 0
	for r, err := range s.runs(ctx, store.Query{Suite: suite, Branch: branch}) {
		if seen++; err != nil || seen > lookBack {
			return "", nil, err
		}
		if !r.complete() {
			continue
		}
		variants, err := s.runsOf(ctx, suite, r.Key, nil)
		var distinct result.Builder
		for _, v := range slices.DeleteFunc(variants, func(v *run) bool { return !v.complete() || v.Branch != r.Branch }) {
			for p, n := range cases(v.deciding...) {
				distinct.Repeat(p.Catalog.Cases[n].With(result.Passed))
			}
		}
		return r.Key, distinct.Results, err
	}
	return "", nil, nil
}

// Entries returns those of the manifest in the latest trusted run of the default branch whose manifest was sound.
func (s Service) Entries(ctx context.Context, name string) ([]partfile.RuleInForce, error) {
	suite, _, err := s.Store.Suite(ctx, name)
	if err = cmp.Or(access.Require(ctx, model.RoleRead, name), err); err != nil {
		return nil, err
	}
	for p, err := range s.Store.Parts(ctx, store.Query{Suite: name, Branch: suite.Trunk(), Trusted: true}) {
		if err != nil {
			return nil, err
		}
		h := p.Head
		if h.Unfinished || h.Origin.Event == result.EventMergeQueue || slices.Contains(h.Reasons, gate.KindManifest) || slices.Contains(h.Reasons, gate.KindExpired) {
			continue
		}
		body, err := s.Store.Body(ctx, p.Seq)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(body.Rules.Rules, func(g partfile.RuleInForce) bool { return g.Stored }), nil
	}
	return nil, nil
}
