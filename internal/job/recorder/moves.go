package recorder

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/move"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest/stale"
)

// foundMoves are the moves between a commit and the code that a job tests.
type foundMoves struct {
	move.Set
	since string
}

// moves returns how the job's tests differ in name from those that the history knows. It asks git only once.
//
// A history has its tests and rules under the names of the trunk's last recorded commit. So that is what to compare with,
// however many commits lie between, and even if the job's branch is older. Without it, the base commit has to do.
func (j *Recording) moves(ctx context.Context) foundMoves {
	if j.found != nil {
		return *j.found
	}
	tree := source.New(j.Repo)
	since := j.stored.TrunkCommit
	isAtHand := since != "" && (since == j.Origin.Commit || tree.CanRead(ctx, since))
	if !isAtHand {
		since = j.Base(ctx)
	}
	j.found = &foundMoves{Set: j.movesSince(ctx, since), since: since}
	return *j.found
}

// movesSince returns the moves between a commit, which may be "", and the code that the job tests.
func (j *Recording) movesSince(ctx context.Context, since string) move.Set {
	tested := j.Origin.Commit
	if j.Origin.Dirty {
		tested = ""
	}
	return source.New(j.Repo).Moves(ctx, since, tested)
}

// followTests returns the stored rules under the names that their tests have in the job's code.
func (j *Recording) followTests(ctx context.Context, stored model.Snapshot) model.Snapshot {
	if slices.ContainsFunc(stored.Rules, func(r model.Rule) bool { return r.Case != nil }) {
		var followed int
		stored, followed = stored.Following(j.moves(ctx).Set)
		if followed > 0 {
			rules := wording.Count(followed, "stored rule follows a test that has", "stored rules follow tests that have")
			j.Notify(rules + " moved or been renamed")
		}
	}
	if j.Origin.Branch == stored.DefaultBranch {
		return stored
	}

	for _, r := range stored.Rules {
		for _, former := range r.Former {
			if former.Commit != "" && j.Repo.Has(ctx, former.Commit, former.Until) == checkout.Lacks {
				stored.Rules = append(stored.Rules, r.For(former.Named))
			}
		}
	}
	return stored
}

// keepProtection keeps a snapshot's rules off the protected tests that the job's change has moved.
func (j *Recording) keepProtection(ctx context.Context, snapshot rule.Snapshot) rule.Snapshot {
	return move.KeepProtection(snapshot, func() move.Set { return j.moves(ctx).Set })
}

// movesToKeep returns the moves that a history is to make lasting, which only a run of the trunk can ask for.
func (j *Recording) movesToKeep(ctx context.Context) *partfile.Moves {
	trunk := j.stored.DefaultBranch
	historyIsSilent := trunk == ""
	if historyIsSilent {
		trunk = j.Origin.DefaultBranch
	}
	isOnTrunk := j.Origin.Branch == trunk && j.Origin.Trustworthy(!j.Client.Remote)
	mayKnowOldNames := j.stored.TrunkCommit != "" || j.found != nil || historyIsSilent || j.Out != ""
	if !isOnTrunk || !mayKnowOldNames {
		return nil
	}

	return j.moves(ctx).forPart()
}

// forPart returns the moves in the form that a part has, which is nil for none.
func (found foundMoves) forPart() *partfile.Moves {
	holdsSecret := func(m move.Move) bool {
		text := fmt.Sprint(m.From, m.To)
		return redact.Text(text) != text
	}
	moves := slices.DeleteFunc(slices.Clone(found.Moves()), holdsSecret)
	if len(moves) == 0 {
		return nil
	}
	return &partfile.Moves{Since: found.since, Moves: moves}
}

// CatchUpMoves gives another job's part of the trunk all the moves since the trunk's last recorded commit.
// A job that had no history compared its code with its base commit, and so missed those of any commit that was not recorded.
// It helps only where the part's commit is in the clone. The upload reports a history that does not answer.
func (c Connection) CatchUpMoves(ctx context.Context, part *partfile.Part) {
	origin := part.Origin
	if !origin.Trustworthy(!c.Client.Remote) || !result.IsCommit(origin.Commit) || c.Repo.Commit(ctx, origin.Commit) == "" {
		return
	}
	asking, cancel := c.within(ctx, briefly)
	defer cancel()
	answer, err := client.Call(asking, c.Client, api.GetSnapshot, api.SnapshotIn{InSuite: api.InSuite{Suite: origin.Suite}})
	if err != nil {
		return
	}

	stored := answer.Model()
	since := stored.TrunkCommit
	if origin.Branch != stored.DefaultBranch || since == "" || since == origin.Commit {
		return
	}
	tree := source.New(c.Repo)
	if c.Repo.Commit(ctx, since) != "" || c.mayFetch() && tree.CanRead(ctx, since) {
		part.Moves = foundMoves{Set: tree.Moves(ctx, since, origin.Commit), since: since}.forPart()
	}
}

// offerEdits tells a job's verdict which of the manifest's entries have lost their tests to a move.
// A job that passes fetches nothing for that.
func (j *Recording) offerEdits(ctx context.Context, verdict *gate.Verdict, job *gate.RecordedPart) {
	blocks := verdict.Decision != gate.Pass
	earlier := func() string {
		if blocks || j.Origin.Platform == "" {
			return j.Base(ctx)
		}
		return cmp.Or(j.Origin.Base, j.stored.TrunkCommit)
	}
	search := stale.Search{Repo: j.Repo, Earlier: earlier, Thorough: blocks}
	stale.Offer(verdict, search.Find(ctx, job.Snapshot.Rules, job.Results))
}

// offerEditsToBuild is offerEdits for the parts of a build that blocks. It helps only where their code is checked out.
func (c Connection) offerEditsToBuild(ctx context.Context, verdict *gate.Verdict, parts []*gate.RecordedPart) {
	if verdict.Decision == gate.Pass || len(parts) == 0 {
		return
	}
	var results []*result.Result
	base := ""
	for _, part := range parts {
		results = append(results, part.Results...)
		base = cmp.Or(base, part.Origin.Base)
	}
	search := stale.Search{Repo: c.Repo, Earlier: func() string { return base }, Thorough: true}
	stale.Offer(verdict, search.Find(ctx, parts[0].Snapshot.Rules, results))
}
