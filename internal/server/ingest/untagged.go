package ingest

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/move"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/change"
)

// linkUntaggedTests gives a test that is new to the trunk the history that it had with more tags in its title.
//
// This is for what git has not shown, so no rule follows. If the tagged test was only left out of the run, its next run
// takes its history back.
func (s Service) linkUntaggedTests(ctx context.Context, suite model.Suite, part *partfile.Part, ran *store.Packed) error {
	if !part.Trusted || part.Origin.Branch != suite.Trunk() {
		return nil
	}
	catalog, err := s.store.Catalog(ctx, suite.ID)
	if err != nil {
		return err
	}
	found := untaggedIn(catalog, part, ran)
	if len(found) == 0 {
		return nil
	}

	index, err := s.history.Tests(ctx, suite.ID, nil)
	if err != nil {
		return err
	}
	var ids []string
	for _, u := range found {
		ids = append(ids, u.Old.ID(), u.Present.ID())
	}
	tests, err := index.ByID(ctx, ids)
	if err != nil {
		return err
	}
	wasOnTrunk := map[string]bool{}
	for _, test := range tests {
		wasOnTrunk[test.ID] = !test.LastOnTrunk.IsZero()
	}

	var renames []change.Rename
	for _, u := range found {
		isFormer := index.Renames().PresentID(u.Present.ID()) != u.Present.ID()
		if wasOnTrunk[u.Old.ID()] && !wasOnTrunk[u.Present.ID()] && !isFormer {
			renames = append(renames, change.Rename{OldID: u.Old.ID(), Present: model.NamedOf(u.Present), KeepsRules: true})
		}
	}
	if len(renames) == 0 {
		return nil
	}
	return change.NewMaker(s.store, s.now).Make(ctx, suite.ID, func(tx change.Tx) error {
		const reason = "a tag was taken out of its title"
		return tx.RenameOnce(ctx, renames, reason, func(earlier string) bool { return earlier == reason })
	})
}

// untaggedIn looks only at the scopes in which a part lacks a test that has a tag in its title. Most parts have none.
func untaggedIn(catalog store.Catalog, part *partfile.Part, ran *store.Packed) []move.Untagging {
	var absent []result.Test
	scopes := map[string]bool{}
	for n := range catalog.Cases {
		c := &catalog.Cases[n]
		if move.MayHaveTitleTag(&c.Case) && !c.HasFormerName() && !slices.ContainsFunc(catalog.NumbersOf(c.ID), ran.HasCase) {
			absent = append(absent, c.Test())
			scopes[c.Scope] = true
		}
	}
	if len(absent) == 0 {
		return nil
	}

	var neighbours []result.Test
	for i := range part.Results {
		if r := &part.Results[i]; scopes[r.Scope] {
			neighbours = append(neighbours, r.Test())
		}
	}
	return move.Untagged(absent, neighbours)
}
