package ingest

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// prune deletes a few runs that are past a suite's retention: few enough not to hold uploads up.
func (s Service) prune(ctx context.Context, suite model.Suite) (int, error) {
	if suite.RetentionDays == 0 {
		return 0, nil
	}
	return s.store.Prune(ctx, suite.ID, s.now().AddDate(0, 0, -suite.RetentionDays), 4)
}

// Prune deletes all runs that are past their suite's retention.
func (s Service) Prune(ctx context.Context) error {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return err
	}
	suites, err := s.store.Suites(ctx)
	for _, suite := range suites {
		for pruned := 1; pruned > 0 && err == nil; {
			pruned, err = s.prune(ctx, suite)
		}
	}
	return err
}
