package ingest

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/server/unchecked/change"
)

// reviveFormerNames makes a former name a test of its own again when the trunk runs it. The rename was reverted,
// or another test has taken the name, and then its results must not count as those of the renamed test.
// That makes the part's numbering stale, so the upload then starts again.
func (s Service) reviveFormerNames(ctx context.Context, suite model.Suite, head *partfile.Head, formerIDs []string) error {
	onTrunk := head.Trusted && head.Origin.Branch == suite.Trunk()
	if !onTrunk || len(formerIDs) == 0 {
		return nil
	}
	return change.NewMaker(s.store, s.now).Make(ctx, suite.ID, func(tx change.Tx) error {
		return tx.UndoRenames(ctx, formerIDs, "the run "+head.Origin.Run+" of the default branch has the former name")
	})
}
