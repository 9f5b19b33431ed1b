package store

import (
	"context"
	"time"
)

// Prune deletes up to so many CI runs of a suite whose parts were all received before a time, and
// returns how many. A run goes whole, since what was left of it could pass where it had not.
func (s *Store) Prune(ctx context.Context, suite string, before time.Time, most int) (int, error) {
	runs, err := column[string](ctx, s.Reader, `
		SELECT run FROM parts WHERE suite = $1 AND received_at < $2 AND NOT EXISTS (
			SELECT 1 FROM parts later WHERE later.suite = parts.suite AND later.run = parts.run AND later.received_at + 0 >= $2)
		ORDER BY received_at LIMIT $3`, suite, before.UnixMicro(), most)
	if err != nil || len(runs) == 0 {
		return 0, err
	}
	return len(runs), s.Write(ctx, func(w Writer) error {
		for _, run := range runs {
			if err := w.deleteRun(ctx, suite, run); err != nil {
				return err
			}
		}
		if _, err := w.exec(ctx, "DELETE FROM plans WHERE suite = $1 AND created_at < $2", suite, before.UnixMicro()); err != nil {
			return err
		}
		if s.dialect.shrink == "" {
			return nil
		}
		return w.each(ctx, s.dialect.shrink, nil, nil, func() error { return nil })
	})
}

func (w Writer) deleteRun(ctx context.Context, suite, run string) error {
	seqs, err := column[int64](ctx, w.Reader, "DELETE FROM parts WHERE suite = $1 AND run = $2 RETURNING seq", suite, run)
	if err == nil {
		_, err = w.exec(ctx, "DELETE FROM snapshots WHERE suite = $1 AND run = $2", suite, run)
	}
	for _, seq := range seqs {
		if err == nil {
			_, err = w.exec(ctx, "DELETE FROM bodies WHERE seq = $1", seq)
		}
		if err == nil {
			_, err = w.exec(ctx, "DELETE FROM durations WHERE block >= $1 AND block < $2", Cell{Part: seq}.block(), Cell{Part: seq + 1}.block())
		}
	}
	return err
}
