package vendorstate

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// Aliases returns the names by which clients have called a suite's tests, oldest first.
func (s Service) Aliases(ctx context.Context, suite string) ([]model.Alias, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, err
	}
	return s.store.Aliases(ctx, suite)
}

// AddAliases stores the names by which a client calls some of a suite's tests.
func (s Service) AddAliases(ctx context.Context, suite string, aliases []model.Alias) error {
	if err := access.Require(ctx, model.RoleUpload, suite); err != nil {
		return err
	}
	if len(aliases) == 0 {
		return nil
	}

	// The caller's rights were checked for this suite, so no alias may name another.
	for i := range aliases {
		aliases[i].Suite = suite
	}
	return s.store.Write(ctx, func(w store.Writer) error { return w.AddAliases(ctx, aliases...) })
}

// ClientPlan reads a client's plan into value, and reports whether there is a plan of that name.
func (s Service) ClientPlan(ctx context.Context, suite, name string, value any) (bool, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return false, err
	}
	if err := refusal.CheckName("a plan's name", name); err != nil {
		return false, err
	}
	return s.store.Plan(ctx, suite, name, value)
}

// AddClientPlan stores a plan, unless there is one of its name.
// Another job may have been first, so read the plan back before using it.
func (s Service) AddClientPlan(ctx context.Context, suite, name string, value any) error {
	if err := access.Require(ctx, model.RoleUpload, suite); err != nil {
		return err
	}
	if err := refusal.CheckName("a plan's name", name); err != nil {
		return err
	}
	return s.store.Write(ctx, func(w store.Writer) error { return w.AddPlan(ctx, suite, name, value, s.now()) })
}

// Post keeps a message under a topic, for a client's later requests. It is kept for store.InboxLife.
func (s Service) Post(ctx context.Context, suite, topic string, value any) error {
	if err := access.Require(ctx, model.RoleUpload, suite); err != nil {
		return err
	}
	if err := refusal.CheckName("a topic", topic); err != nil {
		return err
	}
	return s.store.Write(ctx, func(w store.Writer) error { return w.AddMessage(ctx, suite, topic, value, s.now()) })
}

// Posted returns the messages of a topic, oldest first. It is no method, since a method cannot have a type parameter.
func Posted[T any](ctx context.Context, s Service, suite, topic string) ([]T, error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, err
	}
	if err := refusal.CheckName("a topic", topic); err != nil {
		return nil, err
	}
	return store.Messages[T](ctx, s.store.Reader, suite, topic)
}
