package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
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
	if _, err := w.LockSuite(ctx, p.Origin.Suite); err != nil {
		return err
	}
	triages, err := w.WatchedTriages(ctx, p.Origin.Suite, s.Now())
	for _, t := range triages {
		if slices.Contains(p.Refutes, t.ID) {
			err = cmp.Or(err, s.Reopen(ctx, w, t, "it flaked in run "+p.Origin.Run+", whose commit has the fix"))
		}
	}
	return err
}

// Reopen ends the standing of a triage's fix, in a suite that is locked, and lets automations quarantine its test again. It checks no rights.
func (s Service) Reopen(ctx context.Context, w store.Writer, t model.Triage, reason string) error {
	change := access.Change(ctx, s.Now(), reason)
	t.Fix().Reopened = &change
	watch, err := w.Watch(ctx, t.Suite)
	if err != nil {
		return err
	}
	if released := t.Fix().Released; released != nil && !watch.Released[t.TestID].After(released.At) { // a later release was not for this fix
		delete(watch.Released, t.TestID)
	}
	return cmp.Or(w.SaveTriage(ctx, t), w.SaveWatch(ctx, t.Suite, watch), access.Log(ctx, w, model.Event{Suite: t.Suite, Change: change, Action: "test.reopen", Subject: t.TestID}))
}
