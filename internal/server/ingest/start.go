package ingest

import (
	"context"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// Start stores that a job has started, so that its run is incomplete until the part comes, and returns the job's rules.
func (s Service) Start(ctx context.Context, in api.StartIn) (model.Snapshot, error) {
	head := partfile.Head{ID: in.Body.ID, Origin: in.Body.Origin, Lane: in.Body.Lane, Unfinished: true}
	if err := access.RequireOrigin(ctx, model.RoleUpload, in.Suite, head.Origin); err != nil {
		return model.Snapshot{}, err
	}
	if err := head.Check(); err != nil {
		return model.Snapshot{}, err
	}
	s.admit(ctx, &head, false)
	origin := head.Origin

	var snapshot model.Snapshot
	err := s.store.Write(ctx, func(w store.Writer) error {
		// The lock puts the freezing wholly before or after any change of rules.
		_, err := w.LockSuite(ctx, origin.Suite)
		if err != nil {
			return err
		}
		snapshot, err = s.rulesToStartWith(ctx, w, &head)
		if err != nil {
			return err
		}
		return w.AddHead(ctx, head)
	})
	if err != nil {
		return model.Snapshot{}, err
	}

	if err := s.history.NameTests(ctx, origin.Suite, snapshot); err != nil {
		return model.Snapshot{}, err
	}
	job := history.JobKey{Run: origin.Run, Variant: origin.Variant, Attempt: origin.Attempt, Trusted: head.Trusted}
	if err := s.history.CompleteGuards(ctx, origin.Suite, snapshot, origin.Branch, job); err != nil {
		return model.Snapshot{}, err
	}
	return onBranch(snapshot, origin.Branch).InVariant(origin.Variant), nil
}

// rulesToStartWith returns the snapshot of a job's round, which it freezes if the job is the first.
// A re-run that CI does not count has no round of its own, and takes the rules of now.
func (s Service) rulesToStartWith(ctx context.Context, w store.Writer, head *partfile.Head) (model.Snapshot, error) {
	origin := head.Origin
	isRerun, err := isUncountedRerun(ctx, w.Reader, head)
	if err != nil {
		return model.Snapshot{}, err
	}
	if isRerun {
		return currentSnapshot(ctx, w.Reader, origin.Suite, s.now())
	}

	round := gate.SnapshotRound(origin.Attempt, origin.Job)
	frozen, err := w.Frozen(ctx, origin.Suite, origin.Run, round)
	if err != nil {
		return model.Snapshot{}, err
	}
	if frozen != nil {
		return frozen.Snapshot, nil
	}

	snapshot, err := currentSnapshot(ctx, w.Reader, origin.Suite, s.now())
	if err != nil {
		return model.Snapshot{}, err
	}
	return snapshot, w.Freeze(ctx, model.FrozenSnapshot{Suite: origin.Suite, Run: origin.Run, Round: round, Snapshot: snapshot})
}

// isUncountedRerun reports whether a job names no attempt, and the gate takes it for a re-run of one of its run's parts.
func isUncountedRerun(ctx context.Context, r store.Reader, head *partfile.Head) (bool, error) {
	origin := head.Origin
	if origin.Attempt > 0 {
		return false, nil
	}

	others, err := r.Heads(ctx, origin.Suite, origin.Run, origin.Variant)
	if err != nil {
		return false, err
	}
	job := head.Evidence()
	for _, other := range others {
		if gate.LooksLikeRerun(job, other.Evidence()) {
			return true, nil
		}
	}
	return false, nil
}
