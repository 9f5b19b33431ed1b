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

// reviveFormerNames makes a former name a test of its own again when the trunk runs it. The rename was reverted,
// or another test has taken the name, and then its results must not count as those of the renamed test.
// That makes the part's numbering stale, so the upload then starts again.
//
// A run that started before the rename was made says nothing of it, however late it is run again.
func (s Service) reviveFormerNames(ctx context.Context, suite model.Suite, part *partfile.Part, formerIDs []string) error {
	head := &part.Head
	onTrunk := head.Trusted && head.Origin.Branch == suite.Trunk()
	if !onTrunk || len(formerIDs) == 0 {
		return nil
	}
	firstStarted, err := s.firstAttemptTime(ctx, head.Origin)
	if err != nil {
		return err
	}

	return change.NewMaker(s.store, s.now).Make(ctx, suite.ID, func(tx change.Tx) error {
		decisions, err := tx.RenameDecisions(ctx)
		if err != nil {
			return err
		}
		isRenamedSince := func(id string) bool { return !firstStarted.IsZero() && decisions[id].At.After(firstStarted) }
		revived := slices.DeleteFunc(slices.Clone(formerIDs), isRenamedSince)
		if len(revived) == 0 {
			return nil
		}
		ran := idsIn(part)
		return tx.Revive(ctx, revived, ran, "the run "+head.Origin.Run+" of the default branch has the former name")
	})
}

// firstAttemptTime returns when the oldest trusted part of the same run and commit started. It is zero if none is stored.
func (s Service) firstAttemptTime(ctx context.Context, origin result.Origin) (time.Time, error) {
	var oldest time.Time
	for p, err := range s.store.Parts(ctx, store.Query{Suite: origin.Suite, Run: origin.Run, Trusted: true}) {
		if err != nil {
			return time.Time{}, err
		}
		if p.Head.Origin.Commit == origin.Commit {
			oldest = p.Time()
		}
	}
	return oldest, nil
}
