// Package change makes the changes to a suite that several services share, each in one transaction with its audit entry.
//
// Nothing here checks a caller's rights. That is why it is below the folder unchecked, which no edge may import.
package change

import (
	"cmp"
	"context"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// A Tx is a transaction that has a suite and its rules to itself. It checks no rights.
type Tx struct {
	store.Writer
	Suite  model.Suite
	Active []model.Rule // as they were at its start
	Now    time.Time
}

// Begin locks a suite in a transaction that is open already.
func Begin(ctx context.Context, w store.Writer, suite string, now time.Time) (Tx, error) {
	locked, err := w.LockSuite(ctx, suite)
	if err != nil {
		return Tx{}, err
	}
	active, err := w.ActiveRules(ctx, suite, now)
	if err != nil {
		return Tx{}, err
	}
	return Tx{Writer: w, Suite: locked, Active: active, Now: now.UTC()}, nil
}

// A Maker opens transactions on the suites of a database.
type Maker struct {
	store *store.Store
	now   func() time.Time
}

// NewMaker returns the maker of a database.
func NewMaker(db *store.Store, now func() time.Time) Maker {
	return Maker{store: db, now: now}
}

// Make locks a suite and applies a change to it. Nothing is stored unless apply returns nil.
func (m Maker) Make(ctx context.Context, suite string, apply func(Tx) error) error {
	return m.store.Write(ctx, func(w store.Writer) error {
		tx, err := Begin(ctx, w, suite, m.now())
		if err != nil {
			return err
		}
		return apply(tx)
	})
}

// Log adds to the audit log.
func (c Tx) Log(ctx context.Context, action, subject, detail, reason string) error {
	return access.Log(ctx, c.Writer, model.Event{Suite: c.Suite.ID, Change: access.Change(ctx, c.Now, reason), Action: action, Subject: subject, Detail: detail})
}

// Add stores a rule as the caller's.
func (c Tx) Add(ctx context.Context, r model.Rule) (model.Rule, error) {
	r.ID, r.Suite, r.Status, r.CreatedBy, r.CreatedAt = model.NewID("q-", 6), c.Suite.ID, model.RuleActive, access.From(ctx).Name, c.Now
	return r, cmp.Or(c.SaveRule(ctx, r), c.Log(ctx, "rule.create", r.ID, r.String(), r.Reason))
}

// End deactivates a rule.
func (c Tx) End(ctx context.Context, r model.Rule, reason string) (model.Rule, error) {
	r.Deactivated = new(access.Change(ctx, c.Now, reason))
	r = r.At(c.Now)
	return r, cmp.Or(c.SaveRule(ctx, r), c.Log(ctx, "rule.deactivate", r.ID, r.String(), reason))
}

// Deliver stores a message to a channel, which is then sent only if the change is made.
func (c Tx) Deliver(ctx context.Context, channel string, notices []model.Notice) error {
	return c.SaveDelivery(ctx, model.Delivery{
		ID: model.NewID("d-", 12), Suite: c.Suite.ID, Channel: channel, Created: c.Now, Notices: notices, Status: model.DeliveryPending, Due: c.Now,
	})
}

// Release tells automations that a person wants a test out of quarantine.
func (c Tx) Release(ctx context.Context, test string) error {
	watch, err := c.Watch(ctx, c.Suite.ID)
	if err != nil || test == "" {
		return err
	}
	watch.Release(test, c.Now)
	return c.SaveWatch(ctx, c.Suite.ID, watch)
}
