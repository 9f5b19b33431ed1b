package automation

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/change"
	"sickbay/internal/server/unchecked/history"
)

const day = 24 * time.Hour

var errOvertaken = refusal.Unavailable("another evaluation, or a change of settings, came first; try again")

// Evaluate runs all of a suite's automations now, the daily ones too, and sends what is due.
func (s Service) Evaluate(ctx context.Context, in api.InSuite) (e api.Evaluation, err error) {
	if err = access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return e, err
	}
	for tries := 0; tries == 0 || errors.Is(err, errOvertaken) && tries < 5; tries++ {
		e, err = s.evaluate(ctx, in.Suite, true)
	}
	if err != nil {
		return e, err
	}
	tried, err := s.deliver(ctx, in.Suite)
	e.Deliveries = api.Each(tried, api.DeliveryOf)
	return e, err
}

// EvaluateDue runs the automations of each suite that has news. Servers may all do so at once.
func (s Service) EvaluateDue(ctx context.Context) error {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return err
	}
	suites, faults := s.store.Suites(ctx)
	for _, suite := range suites {
		if len(suite.Automations)+len(suite.Reminders.Notify) == 0 {
			continue
		}
		evaluated, received, err := s.store.Evaluated(ctx, suite.ID)
		if err == nil && due(evaluated, received, s.now()) {
			_, err = s.evaluate(ctx, suite.ID, false)
		}
		if !errors.Is(err, errOvertaken) {
			faults = errors.Join(faults, err)
		}
	}
	return faults
}

// due reports whether to evaluate a suite: once a minute while trusted runs come, so that a storm makes one message, and else hourly.
func due(evaluated, received, now time.Time) bool {
	const storing = 30 * time.Second // a part is dated before it is stored
	return !now.Truncate(time.Hour).Equal(evaluated.Truncate(time.Hour)) || now.Sub(evaluated) >= time.Minute && received.Add(storing).After(evaluated)
}

// evaluate reads the history with nothing locked, and then acts, unless another pass has acted meanwhile. So each change is made once.
func (s Service) evaluate(ctx context.Context, name string, forced bool) (e api.Evaluation, _ error) {
	before, err := s.store.Watch(ctx, name)
	if err != nil {
		return e, err
	}
	suite, exists, err := s.store.Suite(ctx, name)
	if err != nil || !exists {
		return e, err
	}
	now := s.now().UTC()
	readings, err := s.read(ctx, suite, before.Alarms, now, forced || !now.Truncate(day).Equal(before.Evaluated.Truncate(day)))
	if err != nil {
		return e, err
	}
	entries, err := s.query.Entries(ctx, name)
	if err != nil {
		return e, err
	}
	err = s.changes.Make(ctx, name, func(c change.Tx) error {
		watch, err := c.DB.Watch(ctx, name)
		if err != nil || watch.Pass != before.Pass || c.Suite.Version != suite.Version {
			return cmp.Or(err, errOvertaken)
		}
		channels, err := c.DB.Channels(ctx, name)
		if err != nil {
			return err
		}
		p := newPlan(state{c.Suite, c.Active, entries, watch.Watch, channels, now}, readings)
		if e, err = s.carryOut(ctx, c, p); err != nil {
			return err
		}
		return c.DB.SaveWatch(ctx, name, store.Watch{Watch: p.watch, WatchProgress: store.WatchProgress{Pass: watch.Pass + 1, Evaluated: now}})
	})
	return e, err
}

// read steps each automation's monitor for every test that failed lately, or that it was alarmed at.
func (s Service) read(ctx context.Context, suite model.Suite, alarms []model.Alarm, now time.Time, daily bool) (readings []reading, _ error) {
	if len(suite.Automations) == 0 {
		return nil, nil
	}
	which, earlier := history.Selection{Query: store.Query{Trusted: true, Since: now.Add(-health.Span)}, Failed: true}, map[subject]*model.Alarm{}
	for i, a := range alarms {
		which.IDs, earlier[subject{a.Automation, a.ID, a.Project}] = append(which.IDs, a.ID), &alarms[i]
	}
	t, err := s.history.Timeline(ctx, suite, which)
	if err != nil {
		return nil, err
	}
	known, err := s.history.Known(ctx, suite.ID, nil)
	if err != nil {
		return nil, err
	}
	notes, err := s.query.Annotations(ctx, suite.ID)
	for _, a := range suite.Automations {
		log := t.Log(a.Reads)
		for test := range health.TestNumber(len(t.Tests)) {
			r := reading{automation: a, Alarm: model.Alarm{Automation: a.Name, Monitor: a.Kind, InProject: t.InProject(test, notes)}}
			r.earlier = earlier[r.subject()]
			if r.step(log, test, now, daily); r.alarmed || r.earlier != nil {
				r.forms = known.Of(r.ID)
				readings = append(readings, r)
			}
		}
	}
	return readings, err
}

// carryOut stores a plan's rules, labels and deliveries, each in the name of its automation.
func (s Service) carryOut(ctx context.Context, c change.Tx, p *plan) (e api.Evaluation, err error) {
	e.Automations, e.Notices = len(c.Suite.Automations), api.Each(p.notices, api.NoticeOf)
	as := func(automation string) context.Context {
		return access.As(ctx, access.Caller{Rights: model.Rights{Name: "automation " + automation}})
	}
	for _, end := range p.ends {
		r, err := c.End(as(end.by), end.rule, end.reason)
		if e.Ended = append(e.Ended, api.RuleOf(r)); err != nil {
			return e, err
		}
	}
	for _, r := range p.rules {
		r, err := c.Add(as(r.Automation), r)
		if e.Created = append(e.Created, api.RuleOf(r)); err != nil {
			return e, err
		}
	}
	for _, l := range p.labels {
		err = cmp.Or(err, c.Label(as(l.by), l.Test, l.Body.Add, l.Body.Remove, l.Body.Reason))
	}
	for channel, notices := range p.outbox {
		err = cmp.Or(err, c.Deliver(ctx, channel, notices))
	}
	if days := c.Suite.RetentionDays; days > 0 && err == nil {
		err = c.DB.PruneDeliveries(ctx, c.Suite.ID, p.now.AddDate(0, 0, -days))
	}
	return e, err
}

// Alarms returns a page of a suite's, as of its last evaluation.
func (s Service) Alarms(ctx context.Context, in api.ListAlarmsIn) (page api.Page[model.Alarm], _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return page, err
	}
	alarms, err := s.store.Alarms(ctx, in.Suite)
	if err != nil {
		return page, err
	}
	return api.PageOf(alarms, in.Paging)
}
