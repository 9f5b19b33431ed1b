package suites

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/unchecked/change"
)

// automate follows a change of settings. It ends what a removed automation left, and has the rest evaluated afresh.
func (s Service) automate(ctx context.Context, c change.Tx, suite model.Suite) error {
	channels, err := c.Channels(ctx, suite.ID)
	if err = cmp.Or(err, checkChannels(c, suite, channels)); err != nil {
		return err
	}
	for _, r := range c.Active {
		if !orphaned(r, suite) {
			continue
		}
		if _, err := c.End(ctx, r, "its automation was removed"); err != nil {
			return err
		}
	}
	watch, err := c.Watch(ctx, suite.ID)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.unlabel(ctx, c, suite, watch.Alarms), moveIssues(ctx, c, suite, channels, watch.Alarms)); err != nil {
		return err
	}
	watch.Pass, watch.Evaluated = watch.Pass+1, time.Time{}
	watch.Alarms = slices.DeleteFunc(watch.Alarms, func(a model.Alarm) bool { return suite.Automation(a.Automation) == nil })
	return c.SaveWatch(ctx, suite.ID, watch)
}

// unlabel takes off the labels that a removed automation would have on recovery.
func (s Service) unlabel(ctx context.Context, c change.Tx, suite model.Suite, alarms []model.Alarm) (err error) {
	for _, alarm := range alarms {
		if old := c.Suite.Automation(alarm.Automation); old != nil && suite.Automation(alarm.Automation) == nil {
			err = cmp.Or(err, c.Label(ctx, alarm.ID, nil, old.OnRecover.RemoveLabels, "its automation was removed"))
		}
	}
	return err
}

// moveIssues tells a channel for GitHub of the standing alarms that now notify it, or no longer do, so that it opens or closes their issues.
func moveIssues(ctx context.Context, c change.Tx, suite model.Suite, channels map[string]model.Endpoint, alarms []model.Alarm) (err error) {
	for name, channel := range channels {
		var notices []model.Notice
		for _, alarm := range alarms {
			n := model.Notice{Kind: model.NoticeRecovery, Automation: alarm.Automation, InProject: alarm.InProject, Evidence: "the settings changed", Cause: alarm.Cause}
			if suite.Alerts(alarm, name) {
				n.Kind, n.Evidence = model.NoticeAlarm, alarm.Evidence
			}
			if channel.Kind.KeepsIssues() && suite.Alerts(alarm, name) != c.Suite.Alerts(alarm, name) {
				notices = append(notices, n)
			}
		}
		if notices != nil {
			err = cmp.Or(err, c.Deliver(ctx, name, notices))
		}
	}
	return err
}

func orphaned(r model.Rule, suite model.Suite) bool {
	return r.Source == model.Automatic && suite.Automation(r.Automation) == nil
}

// checkChannels refuses settings that newly name a channel which could not take their notices.
func checkChannels(c change.Tx, suite model.Suite, channels map[string]model.Endpoint) error {
	for _, name := range suite.Notified() {
		switch channel, exists := channels[name]; {
		case !exists && !slices.Contains(c.Suite.Notified(), name):
			return refusal.Invalid(`the suite %s has no channel %.70q; "sickbay suite channel set" adds one`, suite.ID, name)
		case channel.Kind.KeepsIssues() && slices.Contains(suite.Reminders.Notify, name):
			return refusal.Invalid("the channel %s keeps an issue for each cause, and takes no reminders; give a Slack channel or a webhook", name)
		}
	}
	return nil
}
