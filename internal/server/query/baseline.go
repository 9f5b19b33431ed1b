package query

import (
	"context"
	"errors"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
)

// This file answers a gate's questions on what came before its build. The history's own verdicts get the same answers.

// Baseline returns the tests that a run is expected to have.
func (s Service) Baseline(ctx context.Context, in api.BaselineIn) (api.Baseline, error) {
	if err := checkQuestion(ctx, in.Suite, in.Body.Origin); err != nil {
		return api.Baseline{}, err
	}

	question := gate.BaselineQuestion{Origin: in.Body.Origin}
	tests, err := s.history.Past(in.Suite).Baseline(ctx, question, in.Body.Ancestors)
	return api.Baseline{Tests: tests}, err
}

// EarlierBuilds returns the last trusted builds of a build's workflow, newest first.
func (s Service) EarlierBuilds(ctx context.Context, in api.EarlierBuildsIn) ([]gate.EarlierBuild, error) {
	if err := checkQuestion(ctx, in.Suite, in.Body.Origin); err != nil {
		return nil, err
	}

	question := gate.EarlierBuildsQuestion{Origin: in.Body.Origin, Slots: in.Body.Slots}
	return s.history.Past(in.Suite).EarlierBuilds(ctx, question)
}

// checkQuestion refuses a caller who may not read a suite, and an origin that no part could have.
func checkQuestion(ctx context.Context, suite string, origin result.Origin) error {
	if err := access.RequireOrigin(ctx, model.RoleRead, suite, origin); err != nil {
		return err
	}
	return errors.Join(partfile.CheckOrigin(origin), refusal.CheckName("a branch", origin.Target))
}
