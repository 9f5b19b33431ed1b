package suites

import (
	"context"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/server/unchecked/change"
)

// updateAlarms brings a suite's standing alarms in line with its edited settings, and has its automations evaluated afresh.
// tx.Suite is the suite before the edit.
func updateAlarms(ctx context.Context, tx change.Tx, edited model.Suite, channels map[string]model.Endpoint) error {
	watch, err := tx.DB.Watch(ctx, edited.ID)
	if err != nil {
		return err
	}

	var kept []model.Alarm
	for _, alarm := range watch.Alarms {
		if edited.Automation(alarm.Automation) != nil {
			kept = append(kept, alarm)
			continue
		}
		// No recovery will come now, so the labels that it would take off go at once.
		if removed := tx.Suite.Automation(alarm.Automation); removed != nil {
			if err := tx.Label(ctx, alarm.ID, nil, removed.OnRecover.RemoveLabels, model.AutomationRemoved); err != nil {
				return err
			}
		}
	}

	for name, channel := range channels {
		notices := noticesOfEdit(tx.Suite, edited, watch.Alarms, name)
		if channel.Kind.KeepsIssues() && len(notices) > 0 {
			if err := tx.Deliver(ctx, name, notices); err != nil {
				return err
			}
		}
	}

	watch.Alarms = kept
	watch.Pass++
	watch.Evaluated = time.Time{}
	return tx.DB.SaveWatch(ctx, edited.ID, watch)
}

// noticesOfEdit returns a notice for each standing alarm that now notifies a channel and did not before, or the reverse.
// They make an issue tracker open or close the issues of those alarms.
func noticesOfEdit(before, after model.Suite, alarms []model.Alarm, channel string) []model.Notice {
	var notices []model.Notice
	for _, alarm := range alarms {
		alertsNow := after.Alerts(alarm, channel)
		if alertsNow == before.Alerts(alarm, channel) {
			continue
		}
		notice := model.Notice{
			Kind:       model.NoticeAlarm,
			Automation: alarm.Automation,
			InProject:  alarm.InProject,
			Evidence:   alarm.Evidence,
			Cause:      alarm.Cause,
		}
		if !alertsNow {
			notice.Kind = model.NoticeRecovery
			notice.Evidence = "the settings changed"
		}
		notices = append(notices, notice)
	}
	return notices
}
