package query

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// Cases returns a passed result for each name that a suite has recorded, in each project, with its present file and tags.
// Retired tests and former names are among them, since a client that mutes by name may still meet those.
func (s Service) Cases(ctx context.Context, suite string) (results []*result.Result, _ error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, err
	}
	err := store.UntilConsistent(ctx, func(ctx context.Context) error {
		index, err := s.history.Tests(ctx, suite, nil)
		if err != nil {
			return err
		}
		results = index.Results()
		return nil
	})
	return results, err
}

// Annotations returns a suite's owners and labels.
func (s Service) Annotations(ctx context.Context, suite string) (model.Annotations, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return model.Annotations{}, err
	}
	owners, err := s.store.Owners(ctx, suite)
	if err != nil {
		return model.Annotations{}, err
	}
	labels, err := s.store.Labels(ctx, suite)
	if err != nil {
		return model.Annotations{}, err
	}
	if len(labels) > 0 {
		catalog, err := s.store.Catalog(ctx, suite)
		if err != nil {
			return model.Annotations{}, err
		}
		labels = catalog.ByPresentID(labels)
	}
	return model.Annotations{Owners: owners, Labels: labels}, nil
}
