package change

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// Reopen ends the standing of a triage's fix, and lets automations quarantine its test again.
func (tx Tx) Reopen(ctx context.Context, t model.Triage, reason string) error {
	fix := t.Fix()
	fix.Reopened = new(access.Change(ctx, tx.Now, reason))
	if err := tx.DB.SaveTriage(ctx, t); err != nil {
		return err
	}

	watch, err := tx.DB.Watch(ctx, t.Suite)
	if err != nil {
		return err
	}
	// A release that came after the fix's own was for another reason, and stays.
	if fix.Released != nil && !watch.Released[t.TestID].After(fix.Released.At) {
		delete(watch.Released, t.TestID)
	}
	if err := tx.DB.SaveWatch(ctx, t.Suite, watch); err != nil {
		return err
	}
	return tx.Log(ctx, "test.reopen", t.TestID, "", reason)
}

// Label adds and removes labels of a test, and logs those that this changes.
func (tx Tx) Label(ctx context.Context, test string, add, remove []string, reason string) error {
	set := func(label, action string, on bool) error {
		changed, err := tx.DB.SetLabel(ctx, tx.Suite.ID, test, label, on)
		if err != nil || !changed {
			return err
		}
		return tx.Log(ctx, action, test, label, reason)
	}
	for _, label := range add {
		if err := set(label, "label.add", true); err != nil {
			return err
		}
	}
	for _, label := range remove {
		if err := set(label, "label.remove", false); err != nil {
			return err
		}
	}
	return nil
}
