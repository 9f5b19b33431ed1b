package ingest

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/server/store"
)

// learn keeps what a part says of its suite, and returns the suite. Nearly always that is known, and nothing is locked.
func (s Service) learn(ctx context.Context, part *partfile.Part) (model.Suite, error) {
	suite, exists, err := s.store.Suite(ctx, part.Origin.Suite)
	if err != nil {
		return model.Suite{}, err
	}
	owners := map[string][]string{}
	if len(part.Owners) > 0 {
		owners, err = s.store.Owners(ctx, suite.ID)
		if err != nil {
			return model.Suite{}, err
		}
	}

	changed := absorb(&suite, owners, part)
	if exists && !changed {
		return suite, nil
	}

	err = s.store.Write(ctx, func(w store.Writer) error {
		suite, err = learnUnderLock(ctx, w, part)
		return err
	})
	return suite, err
}

// learnUnderLock reads a suite again, since it may have changed, and saves what a part says of it.
func learnUnderLock(ctx context.Context, w store.Writer, part *partfile.Part) (model.Suite, error) {
	suite, err := w.LockSuite(ctx, part.Origin.Suite)
	if err != nil {
		return model.Suite{}, err
	}
	owners, err := w.Owners(ctx, suite.ID)
	if err != nil {
		return model.Suite{}, err
	}

	absorb(&suite, owners, part)
	if err := w.SaveSuite(ctx, suite); err != nil {
		return model.Suite{}, err
	}
	return suite, w.SaveOwners(ctx, suite.ID, owners)
}

// absorb applies a part to its suite and the owners of its scopes, and reports whether that changed either.
// Any part can name the owners of a new scope, but only a trusted one of the default branch can change anything.
func absorb(suite *model.Suite, owners map[string][]string, part *partfile.Part) bool {
	suiteBefore := *suite
	ownersBefore := maps.Clone(owners)

	if part.Trusted {
		suite.DefaultBranch = cmp.Or(suite.DefaultBranch, part.Origin.DefaultBranch)
	}
	speaksForTrunk := part.Trusted && part.Origin.Branch == suite.Trunk()

	protection := part.Rules.Protection
	if speaksForTrunk && protection != nil && len(part.Rules.Faults) == 0 {
		suite.Protection = protection
		if protection.Days == 0 {
			suite.Protection = nil
		}
	}

	for scope, named := range part.Owners {
		if _, known := owners[scope]; speaksForTrunk || !known {
			owners[scope] = named
		}
	}
	return !reflect.DeepEqual(suiteBefore, *suite) || !maps.EqualFunc(ownersBefore, owners, slices.Equal)
}
