package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/change"
)

func watchedFixes(ctx context.Context, r store.Reader, suite string, now time.Time) (fixes []model.WatchedFix, _ error) {
	triages, err := r.WatchedTriages(ctx, suite, now)
	for _, t := range triages {
		w := model.WatchedFix{Triage: t.ID, TestID: t.TestID, Project: t.Test.Project, FixingCommit: t.Fix().FixingCommit, Released: t.Fix().Released != nil}
		if t.Failure.Message != "" {
			w.Signature = result.Sign(t.Failure.Message).ID()
		}
		fixes = append(fixes, w)
	}
	return fixes, err
}

// refute reopens the tests that a trusted part saw flake in spite of their fixes.
func (s Service) refute(ctx context.Context, w store.Writer, p *partfile.Part) error {
	if !p.Trusted || len(p.Refutes) == 0 {
		return nil
	}
	c, err := change.Begin(ctx, w, p.Origin.Suite, s.now())
	if err != nil {
		return err
	}
	triages, err := w.WatchedTriages(ctx, p.Origin.Suite, s.now())
	for _, t := range triages {
		if slices.Contains(p.Refutes, t.ID) {
			err = cmp.Or(err, c.Reopen(ctx, t, "it flaked in run "+p.Origin.Run+", whose commit has the fix"))
		}
	}
	return err
}
