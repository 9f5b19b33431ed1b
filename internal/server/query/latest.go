package query

import (
	"context"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// Latest returns the key of the latest completed run on a branch, or on any, and the tests of all its completed variants.
func (s Service) Latest(ctx context.Context, suite, branch string) (key string, tests []*result.Result, _ error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return "", nil, err
	}
	if err := refusal.CheckName("a branch", branch); err != nil {
		return "", nil, err
	}

	seen := 0
	for run, err := range s.history.EachRun(ctx, store.Query{Suite: suite, Branch: branch}) {
		if err != nil {
			return "", nil, err
		}
		if run.Complete() {
			tests, err := s.testsOfBuild(ctx, suite, run)
			return run.Key, tests, err
		}
		seen++
		if seen == history.LookBack {
			break
		}
	}
	return "", nil, nil
}

// testsOfBuild returns, once each, the tests of a run and of its build's other completed runs on the same branch.
func (s Service) testsOfBuild(ctx context.Context, suite string, run *history.Run) ([]*result.Result, error) {
	variants, err := s.history.RunsOf(ctx, suite, run.Key, nil)
	if err != nil {
		return nil, err
	}

	var distinct result.Builder
	for _, variant := range variants {
		if !variant.Complete() || variant.Branch != run.Branch {
			continue
		}
		for p, n := range history.CasesOf(variant.Deciding...) {
			distinct.Repeat(p.Catalog.Cases[n].With(result.Passed))
		}
	}
	return distinct.Results, nil
}

// Entries returns the manifest's entries in the latest trusted run of the default branch whose manifest was sound.
func (s Service) Entries(ctx context.Context, name string) ([]partfile.RuleInForce, error) {
	if err := access.Require(ctx, model.RoleRead, name); err != nil {
		return nil, err
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return nil, err
	}

	for p, err := range s.store.Parts(ctx, store.Query{Suite: name, Branch: suite.Trunk(), Trusted: true}) {
		if err != nil {
			return nil, err
		}
		if !showsMergedManifest(&p.Head) {
			continue
		}

		body, err := s.store.Body(ctx, p.Seq)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(body.Rules.Rules, func(inForce partfile.RuleInForce) bool { return inForce.Stored }), nil
	}
	return nil, nil
}

// showsMergedManifest reports whether a part of the default branch has that branch's entries. A merge queue's may never land.
func showsMergedManifest(head *partfile.Head) bool {
	faulty := slices.Contains(head.Reasons, gate.KindManifest) || slices.Contains(head.Reasons, gate.KindExpired)
	return !head.Unfinished && !faulty && head.Origin.Event != result.EventMergeQueue
}
