package quarantine

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/wire"
)

// automate follows a change of settings. It ends what a removed automation left, and has the rest evaluated afresh.
func (c Change) automate(ctx context.Context, suite wire.Suite) error {
	if err := c.checkChannels(ctx, suite); err != nil {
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
	watch.Pass, watch.Evaluated = watch.Pass+1, time.Time{}
	watch.Alarms = slices.DeleteFunc(watch.Alarms, func(a wire.Alarm) bool { return suite.Automation(a.Automation) == nil })
	return c.SaveWatch(ctx, suite.ID, watch)
}

func orphaned(r wire.Rule, suite wire.Suite) bool {
	return r.Source == wire.Automatic && suite.Automation(r.Automation) == nil
}

// checkChannels refuses settings that newly name a channel which could not take their notices.
func (c Change) checkChannels(ctx context.Context, suite wire.Suite) error {
	channels, err := c.Channels(ctx, suite.ID)
	if err != nil {
		return err
	}
	for _, name := range suite.Notified() {
		switch channel, exists := channels[name]; {
		case !exists && !slices.Contains(c.Suite.Notified(), name):
			return wire.Invalid(`the suite %s has no channel %.70q; "sickbay suite channel set" adds one`, suite.ID, name)
		case channel.Kind == wire.GitHub && slices.Contains(suite.Reminders.Notify, name):
			return wire.Invalid("the channel %s keeps an issue for each cause, and takes no reminders; give a Slack channel or a webhook", name)
		}
	}
	return nil
}
