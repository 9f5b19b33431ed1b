package automation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/access"
	"sickbay/internal/notify"
	"sickbay/internal/store"
	"sickbay/internal/wire"

	"golang.org/x/sync/errgroup"
)

// pauses are the waits between a delivery's attempts, which add up to over a day.
var pauses = []time.Duration{30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour, 18 * time.Hour}

// lease is how long a server has a delivery to itself. If it dies, another tries after that.
const lease = 2 * notify.Timeout

// Deliveries returns a page of a suite's.
func (s Service) Deliveries(ctx context.Context, in wire.ListDeliveriesIn) (page wire.Page[wire.Delivery], _ error) {
	if err := access.Require(ctx, wire.RoleRead, in.Suite); err != nil {
		return page, err
	}
	return s.Store.Deliveries(ctx, in.Suite, in.Paging)
}

// DeliverDue tries the deliveries of all suites that are due. Servers may all do so at once.
func (s Service) DeliverDue(ctx context.Context) error {
	err := access.Require(ctx, wire.RoleAdmin, access.Everywhere)
	if err == nil {
		_, err = s.deliver(ctx, access.Everywhere)
	}
	return err
}

func (s Service) deliver(ctx context.Context, suite string) (tried []wire.Delivery, _ error) {
	for {
		ids, err := s.Store.Due(ctx, suite, s.Now())
		if err != nil || len(ids) == 0 {
			return tried, err
		}
		round := make([]*wire.Delivery, len(ids))
		var channels errgroup.Group
		channels.SetLimit(8)
		for i, id := range ids {
			channels.Go(func() (err error) { round[i], err = s.try(ctx, id); return err })
		}
		if err := channels.Wait(); err != nil {
			return tried, err
		}
		for _, d := range round {
			if d != nil {
				tried = append(tried, *d)
			}
		}
	}
}

// try makes one attempt at a delivery. It returns nil if another server has it.
func (s Service) try(ctx context.Context, id string) (d *wire.Delivery, err error) {
	err = s.Store.Write(ctx, func(w store.Writer) (err error) {
		d, err = w.Claim(ctx, id, s.Now(), s.Now().Add(lease))
		return err
	})
	if err != nil || d == nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // what is cut off may have arrived, and would be sent twice
	channels, err := s.Store.Channels(ctx, d.Suite)
	if err != nil {
		return nil, err
	}
	endpoint, m := channels[d.Channel], notify.Message{Delivery: *d, Now: s.Now}
	if endpoint.Kind == wire.GitHub {
		if m.Alarms, err = s.alarmsFor(ctx, d); err != nil {
			return nil, err
		}
	}
	var fault error = &notify.Fault{Final: true, Cause: fmt.Errorf(`there is no such channel; "sickbay suite channel set %s" adds it`, d.Channel)}
	if endpoint.Name != "" {
		fault = notify.Send(ctx, endpoint, m)
	}
	gone := settle(d, fault, s.Now().UTC())
	return d, s.Store.Write(ctx, func(w store.Writer) error {
		channels, err := w.Channels(ctx, d.Suite)
		if current := channels[d.Channel]; gone && err == nil && current.URL == endpoint.URL {
			current.Gone = true
			err = w.SaveChannel(ctx, d.Suite, current)
		}
		return cmp.Or(err, w.SaveDelivery(ctx, *d))
	})
}

// settle gives a delivery the outcome of an attempt, and reports whether its channel is gone for good.
func settle(d *wire.Delivery, err error, now time.Time) (gone bool) {
	d.Attempts, d.Status, d.Due = append(d.Attempts, wire.Try{At: now}), wire.DeliverySent, time.Time{}
	if err == nil {
		return false
	}
	n, fault := len(d.Attempts), &notify.Fault{}
	errors.As(err, &fault)
	if d.Attempts[n-1].Error, d.Status = err.Error(), wire.DeliveryFailed; !fault.Final && n <= len(pauses) {
		d.Status, d.Due = wire.DeliveryPending, now.Add(max(pauses[n-1], min(fault.Wait, day)))
	}
	return fault.Gone
}

// alarmsFor returns the alarms of the automations that notify a delivery's channel.
func (s Service) alarmsFor(ctx context.Context, d *wire.Delivery) ([]wire.Alarm, error) {
	suite, _, err := s.Store.Suite(ctx, d.Suite)
	if err != nil {
		return nil, err
	}
	watch, err := s.Store.Watch(ctx, d.Suite)
	return slices.DeleteFunc(watch.Alarms, func(a wire.Alarm) bool { return !suite.Alerts(a, d.Channel) }), err
}
