package store

import (
	"context"
	"time"

	"sickbay/internal/core/model"
)

// A Watch is a stored one.
type Watch struct {
	model.Watch
	WatchProgress
}

// WatchProgress says how far a suite's automations have got.
type WatchProgress struct {
	// Pass changes with each evaluation and each change of settings, so that one that was overtaken can tell.
	Pass int64
	// Evaluated is zero if the settings have changed since.
	Evaluated time.Time
}

func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

func microsOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// Watch returns a suite's, which is empty until it is saved.
func (r Reader) Watch(ctx context.Context, suite string) (w Watch, _ error) {
	var evaluated int64
	var data []byte
	err := r.each(ctx, "SELECT pass, evaluated_at, data FROM watches WHERE suite = $1", []any{suite}, []any{&w.Pass, &evaluated, &data}, func() error {
		return unpack(data, &w.Watch)
	})
	w.Evaluated = timeOf(evaluated)
	return w, err
}

// Alarms returns those of a suite's watch, which must not be changed.
func (r Reader) Alarms(ctx context.Context, suite string) ([]model.Alarm, error) {
	data, err := only(column[[]byte](ctx, r, "SELECT data FROM watches WHERE suite = $1", suite))
	if data == nil {
		return nil, err
	}
	if alarms, known := r.caches.alarms.get(suite, string(*data)); known {
		return alarms, nil
	}
	var w model.Watch
	if err = unpack(*data, &w); err == nil {
		r.caches.alarms.put(suite, string(*data), w.Alarms)
	}
	return w.Alarms, err
}

// SaveWatch replaces that of a suite that is locked.
func (w Writer) SaveWatch(ctx context.Context, suite string, watch Watch) error {
	data, err := pack(watch.Watch)
	if err == nil {
		_, err = w.exec(ctx, `
			INSERT INTO watches (suite, pass, evaluated_at, data) VALUES ($1, $2, $3, $4)
			ON CONFLICT (suite) DO UPDATE SET pass = excluded.pass, evaluated_at = excluded.evaluated_at, data = excluded.data`,
			suite, watch.Pass, microsOf(watch.Evaluated), data)
	}
	return err
}

// Evaluated returns when a suite's automations last ran under their settings, and when its latest trusted part came.
func (r Reader) Evaluated(ctx context.Context, suite string) (evaluated, received time.Time, _ error) {
	var e, p int64
	err := r.each(ctx, `
		SELECT COALESCE((SELECT evaluated_at FROM watches WHERE suite = $1), 0),
			COALESCE((SELECT received_at FROM parts WHERE suite = $1 AND trusted AND finished ORDER BY received_at DESC LIMIT 1), 0)`,
		[]any{suite}, []any{&e, &p}, func() error { return nil })
	return timeOf(e), timeOf(p), err
}
