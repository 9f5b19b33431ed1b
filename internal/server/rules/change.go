package rules

import (
	"cmp"
	"context"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// A Change is a transaction that has a suite and its rules to itself. It checks no rights.
type Change struct {
	store.Writer
	Suite  model.Suite
	Active []model.Rule // as they were at its start
	Now    time.Time
}

// Change makes one.
func (s Service) Change(ctx context.Context, suite string, apply func(Change) error) error {
	return s.Store.Write(ctx, func(w store.Writer) (err error) {
		c := Change{Writer: w, Now: s.Now().UTC()}
		if c.Suite, err = w.LockSuite(ctx, suite); err != nil {
			return err
		}
		if c.Active, err = w.ActiveRules(ctx, suite, c.Now); err != nil {
			return err
		}
		return apply(c)
	})
}

// Log adds to the audit log.
func (c Change) Log(ctx context.Context, action, subject, detail, reason string) error {
	return access.Log(ctx, c.Writer, model.Event{Suite: c.Suite.ID, Change: access.Change(ctx, c.Now, reason), Action: action, Subject: subject, Detail: detail})
}

// Add stores a rule as the caller's.
func (c Change) Add(ctx context.Context, r model.Rule) (model.Rule, error) {
	r.ID, r.Suite, r.Status, r.CreatedBy, r.CreatedAt = model.NewID("q-", 6), c.Suite.ID, model.RuleActive, access.From(ctx).Name, c.Now
	return r, cmp.Or(c.SaveRule(ctx, r), c.Log(ctx, "rule.create", r.ID, r.String(), r.Reason))
}

// End deactivates a rule.
func (c Change) End(ctx context.Context, r model.Rule, reason string) (model.Rule, error) {
	r.Deactivated = new(access.Change(ctx, c.Now, reason))
	r = r.At(c.Now)
	return r, cmp.Or(c.SaveRule(ctx, r), c.Log(ctx, "rule.deactivate", r.ID, r.String(), reason))
}

// Deliver stores a message to a channel, which is then sent only if the change is made.
func (c Change) Deliver(ctx context.Context, channel string, notices []model.Notice) error {
	return c.SaveDelivery(ctx, model.Delivery{
		ID: model.NewID("d-", 12), Suite: c.Suite.ID, Channel: channel, Created: c.Now, Notices: notices, Status: model.DeliveryPending, Due: c.Now,
	})
}

// Release tells automations that a person wants a test out of quarantine.
func (c Change) Release(ctx context.Context, test string) error {
	watch, err := c.Watch(ctx, c.Suite.ID)
	if err != nil || test == "" {
		return err
	}
	watch.Release(test, c.Now)
	return c.SaveWatch(ctx, c.Suite.ID, watch)
}
