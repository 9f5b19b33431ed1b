package ingest

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/change"
)

// watchedFixes returns the fixes that a job is to watch, since another flake of their tests would refute them.
func watchedFixes(ctx context.Context, r store.Reader, suite string, now time.Time) ([]model.WatchedFix, error) {
	triages, err := r.WatchedTriages(ctx, suite, now)
	if err != nil {
		return nil, err
	}

	var fixes []model.WatchedFix
	for _, triage := range triages {
		fix := model.WatchedFix{
			Triage:       triage.ID,
			TestID:       triage.TestID,
			Project:      triage.Test.Project,
			FixingCommit: triage.Fix().FixingCommit,
			Released:     triage.Fix().Released != nil,
		}
		if triage.Failure.Message != "" {
			fix.Signature = result.Sign(triage.Failure.Message).ID()
		}
		fixes = append(fixes, fix)
	}
	return fixes, nil
}

// reopenRefuted reopens the tests that a trusted part saw flake in spite of their fixes.
func (s Service) reopenRefuted(ctx context.Context, w store.Writer, part *partfile.Part) error {
	if !part.Trusted || len(part.Refutes) == 0 {
		return nil
	}

	reopening, err := change.Begin(ctx, w, part.Origin.Suite, s.now())
	if err != nil {
		return err
	}
	triages, err := w.WatchedTriages(ctx, part.Origin.Suite, s.now())
	if err != nil {
		return err
	}

	why := "it flaked in run " + part.Origin.Run + ", whose commit has the fix"
	for _, triage := range triages {
		if !slices.Contains(part.Refutes, triage.ID) {
			continue
		}
		if err := reopening.Reopen(ctx, triage, why); err != nil {
			return err
		}
	}
	return nil
}
