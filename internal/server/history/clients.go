package history

import (
	"cmp"
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// This file keeps what other vendors' clients need beside their parts.

// Cases returns a result, of no particular outcome, for each of a suite's tests in each project, as it is now.
func (s Service) Cases(ctx context.Context, suite string) ([]*result.Result, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, err
	}
	known, err := s.Known(ctx, suite, nil)
	return known.All(), err
}

// Aliases returns a suite's, oldest first.
func (s Service) Aliases(ctx context.Context, suite string) ([]model.Alias, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, err
	}
	return s.Store.Aliases(ctx, suite)
}

// AddAliases stores some in a suite.
func (s Service) AddAliases(ctx context.Context, suite string, aliases []model.Alias) error {
	if err := access.Require(ctx, model.RoleUpload, suite); err != nil || len(aliases) == 0 {
		return err
	}
	for i := range aliases {
		aliases[i].Suite = suite
	}
	return s.Store.Write(ctx, func(w store.Writer) error { return w.AddAliases(ctx, aliases...) })
}

// ClientPlan reads a client's plan into value, and reports whether there is one.
func (s Service) ClientPlan(ctx context.Context, suite, name string, value any) (bool, error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, suite), refusal.CheckName("a plan's name", name)); err != nil {
		return false, err
	}
	return s.Store.Plan(ctx, suite, name, value)
}

// AddClientPlan stores a plan, unless there is one of its name. So read it back before using it.
func (s Service) AddClientPlan(ctx context.Context, suite, name string, value any) error {
	if err := cmp.Or(access.Require(ctx, model.RoleUpload, suite), refusal.CheckName("a plan's name", name)); err != nil {
		return err
	}
	return s.Store.Write(ctx, func(w store.Writer) error { return w.AddPlan(ctx, suite, name, value, s.Now()) })
}

// Post keeps a message for a client's later requests, for store.InboxLife.
func (s Service) Post(ctx context.Context, suite, topic string, value any) error {
	if err := cmp.Or(access.Require(ctx, model.RoleUpload, suite), refusal.CheckName("a topic", topic)); err != nil {
		return err
	}
	return s.Store.Write(ctx, func(w store.Writer) error { return w.AddMessage(ctx, suite, topic, value, s.Now()) })
}

// Posted returns the messages of a topic, oldest first.
func Posted[T any](ctx context.Context, s Service, suite, topic string) ([]T, error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, suite), refusal.CheckName("a topic", topic)); err != nil {
		return nil, err
	}
	return store.Messages[T](ctx, s.Store.Reader, suite, topic)
}
