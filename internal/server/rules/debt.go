package rules

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// Outstanding is what a suite's team has still to do about its rules.
type Outstanding struct {
	Debt model.Debt
	// Expired are the entries of the manifest that have expired, any of which blocks every run.
	Expired []model.Rule
}

// Outstanding returns a suite's quarantine debt, and its expired entries.
func (s Service) Outstanding(ctx context.Context, suite string) (Outstanding, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return Outstanding{}, err
	}
	register, err := s.Register(ctx, suite, false)
	if err != nil {
		return Outstanding{}, err
	}
	annotations, err := s.query.Annotations(ctx, suite)
	if err != nil {
		return Outstanding{}, err
	}
	return Outstanding{Debt: model.DebtOf(register.Rules, annotations, s.now()), Expired: register.Expired()}, nil
}
