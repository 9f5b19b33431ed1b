package fixes

import (
	"cmp"
	"context"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// fixesAfter returns a note's fixes after a verification that reopens none of them. It may change the list that it is given.
func fixesAfter(fixes []model.Fix, claim api.Claim, now time.Time) []model.Fix {
	last := len(fixes) - 1
	lastIsPending := last >= 0 && fixes[last].Verified.IsZero()
	isOfLast := last >= 0 && claim.Continues && fixes[last].Reopened == nil

	if !claim.Held {
		if isOfLast && lastIsPending {
			return fixes[:last] // it was no fix
		}
		return fixes
	}

	if !isOfLast {
		if lastIsPending {
			fixes = fixes[:last] // the new fix takes its place, as after a rebase
		}
		fixes = append(fixes, model.Fix{})
	}
	fix := &fixes[len(fixes)-1]
	fix.FixingCommit = cmp.Or(fix.FixingCommit, claim.FixingCommit.Model())
	fix.Runs += claim.Runs
	fix.Here = fix.Here || claim.Here
	fix.InCI = fix.InCI || claim.InCI
	fix.NeedsCI = fix.NeedsCI || claim.NeedsCI

	heldEverywhere := fix.Here && (fix.InCI || !fix.NeedsCI)
	if heldEverywhere && fix.Verified.IsZero() {
		fix.Verified = now
	}
	return fixes
}

// Claim records a verification with a test's latest note. A fix that held for a test with no note gets an empty note.
func (s Service) Claim(ctx context.Context, in api.ClaimFixIn) (note model.Triage, _ error) {
	if err := access.Require(ctx, model.RoleUpload, in.Suite); err != nil {
		return note, err
	}
	claim := in.Body
	inSameProject := func(t model.Triage) bool { return t.Test.Project == claim.Test.Project }

	err := s.changes.Make(ctx, in.Suite, func(tx change.Tx) error {
		found, err := latestNote(ctx, tx, claim.Test.Result().ID(), inSameProject)
		if err != nil {
			return err
		}
		if found == nil && !claim.Held {
			return nil
		}
		if found != nil {
			note = *found
		} else {
			empty := triage.Note{Test: claim.Test, Classification: triage.Unresolved, Owner: claim.Owner}
			note, err = addNote(ctx, tx, model.NewTriage{Note: empty})
			if err != nil {
				return err
			}
		}

		failedWithTheFix := !claim.Held && claim.Continues && claim.Commit != ""
		if failedWithTheFix && note.Fix().Stands() {
			return tx.Reopen(ctx, note, "it failed a verification, on a commit that has the fix")
		}
		note.Fixes = fixesAfter(note.Fixes, claim, tx.Now)
		return tx.DB.SaveTriage(ctx, note)
	})
	return note, err
}
