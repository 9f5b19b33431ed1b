package ingest

import (
	"context"
	"fmt"
	"strings"

	"sickbay/internal/core/model"
	"sickbay/internal/core/move"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/unchecked/change"
	"sickbay/internal/server/unchecked/history"
)

// linkMovedTests makes the moves that a trusted part of the trunk has found lasting.
//
// It links every test of the suite that they concern, and not only those in the part. The next job compares its code with
// this commit, so a test that only another shard or a weekly job runs would not be seen to move again.
func (s Service) linkMovedTests(ctx context.Context, suite model.Suite, part *partfile.Part) error {
	if part.Moves == nil || !part.Trusted || part.Origin.Branch != suite.Trunk() {
		return nil
	}
	overtaken, err := s.isOvertaken(ctx, suite, part.Origin)
	if err != nil || overtaken {
		return err
	}

	index, err := s.history.Tests(ctx, suite.ID, nil)
	if err != nil {
		return err
	}
	moved, unseen, err := confirmMoves(ctx, index, part)
	if err != nil || len(moved) == 0 {
		return err
	}
	renames, err := renamesOf(ctx, index, moved)
	if err != nil {
		return err
	}
	// A test that has yet to run under its new name must be found by it all the same.
	if err := s.store.AddCases(ctx, suite.ID, unseen); err != nil {
		return err
	}

	// Jobs that compared with the same commit have seen the same move, and so have jobs that tested the same commit.
	// A swap that was made for each of them would be undone.
	from := fmt.Sprintf("git shows that it has moved between the commits %.12s", part.Moves.Since)
	to := fmt.Sprintf(" and %.12s", part.Origin.Commit)
	isRepeat := func(reason string) bool { return strings.HasPrefix(reason, from) || strings.HasSuffix(reason, to) }
	return change.NewMaker(s.store, s.now).Make(ctx, suite.ID, func(tx change.Tx) error {
		return tx.RenameOnce(ctx, renames, from+to, isRepeat)
	})
}

// isOvertaken reports whether the trunk has recorded another commit since a run first started. Its names are then the older.
func (s Service) isOvertaken(ctx context.Context, suite model.Suite, origin result.Origin) (bool, error) {
	latest, err := s.store.LatestOnTrunk(ctx, suite)
	if err != nil {
		return false, err
	}
	started, err := s.firstAttemptTime(ctx, origin)
	if err != nil {
		return false, err
	}
	if started.IsZero() {
		started = origin.Started
	}
	return latest.Commit != origin.Commit && latest.Started.After(started), nil
}

// confirmMoves returns the moved tests that a part does not gainsay, and the new cases of those that it has not run.
// Of those, it leaves out the tests that the trunk no longer had, which would otherwise be carried along with their files.
func confirmMoves(
	ctx context.Context, index history.TestIndex, part *partfile.Part,
) (confirmed []history.MovedTest, unseen []result.Case, _ error) {
	ran := idsIn(part)
	var doubtful []history.MovedTest
	var members []string
	for _, m := range index.Moved(move.NewSet(part.Moves.Moves)) {
		switch {
		case ran[m.Old.Test().ID()] && !m.By.NameTaken: // The source was misread.
		case ran[m.Present.Test().ID()]:
			confirmed = append(confirmed, m)
		default:
			doubtful = append(doubtful, m)
			members = append(members, m.Member)
		}
	}

	tests, err := index.ByID(ctx, members)
	if err != nil {
		return nil, nil, err
	}
	for i, test := range tests {
		if test.Retired || test.LastOnTrunk.IsZero() {
			continue
		}
		m := doubtful[i]
		confirmed = append(confirmed, m)
		if m.Member == m.Old.Test().ID() && index.Renames().PresentID(m.Member) == m.Member {
			unseen = append(unseen, m.Present)
		}
	}
	return confirmed, unseen, nil
}

// idsIn returns the IDs of a part's tests, and of those that they are parameter sets or subtests of.
func idsIn(part *partfile.Part) map[string]bool {
	ids := map[string]bool{}
	for i := range part.Results {
		for test, has := part.Results[i].Test(), true; has; test, has = test.Parent() {
			ids[test.ID()] = true
		}
	}
	return ids
}

// renamesOf returns one rename for each of some moved tests.
func renamesOf(ctx context.Context, index history.TestIndex, moved []history.MovedTest) ([]change.Rename, error) {
	var renames []change.Rename
	var pairs [][2]string
	listed := map[string]bool{}
	for _, m := range moved {
		r := change.Rename{
			OldID:      m.Old.Test().ID(),
			Present:    model.NamedOf(m.Present.Test()),
			Old:        m.Old.With(result.Passed),
			NameTaken:  m.By.NameTaken,
			Displaces:  m.By.Displaces,
			KeepsApart: m.By.NameTaken || m.By.Displaces,
		}
		if !listed[r.OldID] {
			listed[r.OldID] = true
			renames = append(renames, r)
			pairs = append(pairs, [2]string{r.OldID, r.Present.ID})
		}
	}

	// A failure of one beside a pass of the other would look like a flake.
	runs, err := index.RunsWithBoth(ctx, pairs)
	if err != nil {
		return nil, err
	}
	presentID := index.Renames().PresentID
	for i, run := range runs {
		if run != "" && presentID(pairs[i][0]) != presentID(pairs[i][1]) {
			renames[i].KeepsApart = true
		}
	}
	return renames, nil
}
