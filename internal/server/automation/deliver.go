package automation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
	"sickbay/internal/server/automation/notify"
	"sickbay/internal/server/store"

	"golang.org/x/sync/errgroup"
)

// pauses are the waits between a delivery's attempts, which add up to over a day.
var pauses = []time.Duration{30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour, 18 * time.Hour}

// lease is how long a server has a delivery to itself. If it dies, another tries after that.
const lease = 2 * notify.Timeout

// Deliveries returns a page of a suite's.
func (s Service) Deliveries(ctx context.Context, in api.ListDeliveriesIn) (page api.Page[model.Delivery], _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return page, err
	}
	return api.StoredPage(s.store.Deliveries(ctx, in.Suite, in.Paging.Model()))
}

// DeliverDue tries the deliveries of all suites that are due. Servers may all do so at once.
func (s Service) DeliverDue(ctx context.Context) error {
	err := access.Require(ctx, model.RoleAdmin, access.Everywhere)
	if err == nil {
		_, err = s.deliver(ctx, access.Everywhere)
	}
	return err
}

// deliver tries the deliveries that are due, until only those are left that wait for a channel's secrets.
func (s Service) deliver(ctx context.Context, suite string) (tried []model.Delivery, _ error) {
	waiting := map[string]bool{}
	for {
		due, err := s.store.Due(ctx, suite, s.now())
		due = slices.DeleteFunc(due, func(d model.Delivery) bool { return waiting[d.ID] })
		if err != nil || len(due) == 0 {
			return tried, err
		}
		round := make([]*model.Delivery, len(due))
		locked := make([]bool, len(due))
		var channels errgroup.Group
		channels.SetLimit(8)
		for i, d := range due {
			channels.Go(func() (err error) {
				round[i], locked[i], err = s.sendOrHold(ctx, d)
				return err
			})
		}
		if err := channels.Wait(); err != nil {
			return tried, err
		}
		for i, d := range round {
			waiting[due[i].ID] = locked[i]
			if d != nil {
				tried = append(tried, *d)
			}
		}
	}
}

// sendOrHold tries a delivery, or holds it if its channel is locked, which means that it needs its secrets.
func (s Service) sendOrHold(ctx context.Context, due model.Delivery) (d *model.Delivery, locked bool, _ error) {
	channels, err := s.store.Channels(ctx, due.Suite)
	if err != nil {
		return nil, false, err
	}
	endpoint := channels[due.Channel]
	if endpoint.NeedsSecrets {
		d, err = s.hold(ctx, due, endpoint.Warning())
	} else {
		d, err = s.try(ctx, due.ID, endpoint)
	}
	return d, endpoint.NeedsSecrets, err
}

// hold says once in a delivery's log why it cannot be sent. It stays due, so it goes as
// soon as the secrets are back, and a server that has the right key can send it meanwhile.
func (s Service) hold(ctx context.Context, due model.Delivery, reason string) (d *model.Delivery, err error) {
	saysWhy := func(d model.Delivery) bool {
		return slices.ContainsFunc(d.Attempts, func(t model.Try) bool { return t.Error == reason })
	}
	if saysWhy(due) {
		return &due, nil
	}
	now := s.now().UTC()
	err = s.store.Write(ctx, func(w store.Writer) (err error) {
		d, err = w.Claim(ctx, due.ID, now, now)
		if d == nil || saysWhy(*d) {
			return err
		}
		d.Attempts = append(d.Attempts, model.Try{At: now, Error: reason})
		d.Due = now
		return w.SaveDelivery(ctx, *d)
	})
	return d, err
}

// try makes one attempt at a delivery. It returns nil if another server has it. The endpoint is empty if the channel was removed.
func (s Service) try(ctx context.Context, id string, endpoint model.Endpoint) (d *model.Delivery, err error) {
	err = s.store.Write(ctx, func(w store.Writer) (err error) {
		d, err = w.Claim(ctx, id, s.now(), s.now().Add(lease))
		return err
	})
	if err != nil || d == nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // what is cut off may have arrived, and would be sent twice
	m := notify.Message{Delivery: *d, Now: s.now}
	if endpoint.Kind.KeepsIssues() {
		if m.Alarms, err = s.alarmsFor(ctx, d); err != nil {
			return nil, err
		}
	}
	var fault error = &notify.RetryError{Final: true, Cause: fmt.Errorf(`there is no such channel; "sickbay suite channel set %s" adds it`, d.Channel)}
	if endpoint.Name != "" {
		fault = notify.Send(ctx, endpoint, m)
	}
	gone := settle(d, fault, s.now().UTC())
	return d, s.store.Write(ctx, func(w store.Writer) error {
		if gone {
			if _, err := w.LockSuite(ctx, d.Suite); err != nil {
				return err
			}
			if err := w.MarkGone(ctx, d.Suite, endpoint); err != nil {
				return err
			}
		}
		return w.SaveDelivery(ctx, *d)
	})
}

// settle gives a delivery the outcome of an attempt, and reports whether its channel is gone for good.
func settle(d *model.Delivery, err error, now time.Time) (gone bool) {
	d.Attempts, d.Status, d.Due = append(d.Attempts, model.Try{At: now}), model.DeliverySent, time.Time{}
	if err == nil {
		return false
	}
	n, fault := len(d.Attempts), &notify.RetryError{}
	errors.As(err, &fault)
	if d.Attempts[n-1].Error, d.Status = err.Error(), model.DeliveryFailed; !fault.Final && n <= len(pauses) {
		d.Status, d.Due = model.DeliveryPending, now.Add(max(pauses[n-1], min(fault.Wait, day)))
	}
	return fault.Gone
}

// alarmsFor returns the alarms of the automations that notify a delivery's channel.
func (s Service) alarmsFor(ctx context.Context, d *model.Delivery) ([]model.Alarm, error) {
	suite, _, err := s.store.Suite(ctx, d.Suite)
	if err != nil {
		return nil, err
	}
	watch, err := s.store.Watch(ctx, d.Suite)
	return slices.DeleteFunc(watch.Alarms, func(a model.Alarm) bool { return !suite.Alerts(a, d.Channel) }), err
}
