package query

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
)

// Cases returns a result, of no particular outcome, for each of a suite's tests in each project, as it is now.
func (s Service) Cases(ctx context.Context, suite string) ([]*result.Result, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, err
	}
	known, err := s.history.Known(ctx, suite, nil)
	return known.All(), err
}

// Annotations returns a suite's owners and labels.
func (s Service) Annotations(ctx context.Context, suite string) (n model.Annotations, err error) {
	if err = access.Require(ctx, model.RoleRead, suite); err == nil {
		n.Owners, err = s.store.Owners(ctx, suite)
	}
	if err == nil {
		n.Labels, err = s.store.Labels(ctx, suite)
	}
	return n, err
}
