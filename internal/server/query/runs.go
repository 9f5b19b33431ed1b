package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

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
	builds := map[string][]*history.Run{}
	for opener, err := range s.store.Parts(ctx, q) {
		if err == nil && builds[opener.Run] == nil {
			builds[opener.Run], err = s.history.BuildOf(ctx, in.Suite, opener.Run)
		}
		if err != nil {
			return page, err
		}
		i := slices.IndexFunc(builds[opener.Run], func(r *history.Run) bool { return r.Variant == opener.Variant })
		if i < 0 { // it reached the end of its retention just now
			continue
		}
		r := builds[opener.Run][i]
		if page.Items = append(page.Items, r.Run); len(page.Items) == in.Size() {
			page.Next = fmt.Sprintf("%d.%d", r.Opener.Started, r.Opener.Seq)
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
	runs, err := s.history.BuildOf(ctx, in.Suite, in.Run)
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
	for p, err := range s.store.Parts(ctx, store.Query{Suite: in.Suite, ID: in.ID}) {
		if err != nil {
			return nil, err
		}
		return s.store.Whole(ctx, p)
	}
	return nil, refusal.NotFound("the suite %s has no part %.100q", in.Suite, in.ID)
}

// Latest returns the key of the latest completed run on a branch, or on any, and the tests of all its completed variants.
func (s Service) Latest(ctx context.Context, suite, branch string) (key string, tests []*result.Result, _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, suite), refusal.CheckName("a branch", branch)); err != nil {
		return "", nil, err
	}
	seen := 0
	for r, err := range s.history.EachRun(ctx, store.Query{Suite: suite, Branch: branch}) {
		if seen++; err != nil || seen > history.LookBack {
			return "", nil, err
		}
		if !r.Complete() {
			continue
		}
		variants, err := s.history.RunsOf(ctx, suite, r.Key, nil)
		var distinct result.Builder
		for _, v := range slices.DeleteFunc(variants, func(v *history.Run) bool { return !v.Complete() || v.Branch != r.Branch }) {
			for p, n := range history.CasesOf(v.Deciding...) {
				distinct.Repeat(p.Catalog.Cases[n].With(result.Passed))
			}
		}
		return r.Key, distinct.Results, err
	}
	return "", nil, nil
}

// Entries returns those of the manifest in the latest trusted run of the default branch whose manifest was sound.
func (s Service) Entries(ctx context.Context, name string) ([]partfile.RuleInForce, error) {
	suite, _, err := s.store.Suite(ctx, name)
	if err = cmp.Or(access.Require(ctx, model.RoleRead, name), err); err != nil {
		return nil, err
	}
	for p, err := range s.store.Parts(ctx, store.Query{Suite: name, Branch: suite.Trunk(), Trusted: true}) {
		if err != nil {
			return nil, err
		}
		h := p.Head
		if h.Unfinished || h.Origin.Event == result.EventMergeQueue || slices.Contains(h.Reasons, gate.KindManifest) || slices.Contains(h.Reasons, gate.KindExpired) {
			continue
		}
		body, err := s.store.Body(ctx, p.Seq)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(body.Rules.Rules, func(g partfile.RuleInForce) bool { return g.Stored }), nil
	}
	return nil, nil
}
