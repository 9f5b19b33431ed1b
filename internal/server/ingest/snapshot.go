package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// Snapshot returns the rules that an attempt started with, or else those of now. It stores nothing.
func (s Service) Snapshot(ctx context.Context, in api.SnapshotIn) (model.Snapshot, error) {
	err := errors.Join(
		refusal.CheckName("a suite", in.Suite),
		refusal.CheckName("a run's key", in.Run),
		refusal.CheckName("a job", in.Job),
		refusal.CheckName("a branch", in.Branch),
		refusal.CheckName("a variant", in.Variant),
	)
	if err != nil {
		return model.Snapshot{}, err
	}
	isPublic, err := s.requireReaderOrPublic(ctx, in.Suite)
	if err != nil {
		return model.Snapshot{}, err
	}

	snapshot, err := s.frozenOrCurrent(ctx, in)
	if err != nil {
		return model.Snapshot{}, err
	}
	for i := range snapshot.Rules {
		r := &snapshot.Rules[i]
		// A guard cannot be completed without a variant, and half of its facts would excuse too much.
		if in.Variant == "" {
			r.Facts = nil
		}
		// The public gets what a gate needs, and no one's name or words.
		if isPublic {
			r.Terms = model.Terms{EndsAt: r.EndsAt}
			r.CreatedBy = ""
		}
	}

	if err := s.history.NameTests(ctx, in.Suite, snapshot); err != nil {
		return model.Snapshot{}, err
	}
	if in.Variant != "" {
		trusted := in.Trustworthy && access.From(ctx).Trusted
		job := history.JobKey{Run: in.Run, Variant: in.Variant, Attempt: in.Attempt, Trusted: trusted}
		if err := s.history.CompleteGuards(ctx, in.Suite, snapshot, in.Branch, job); err != nil {
			return model.Snapshot{}, err
		}
	}
	return onBranch(snapshot, in.Branch).InVariant(in.Variant), nil
}

// requireReaderOrPublic refuses a caller who may not read a suite, unless its snapshot is public. It reports whether that is why.
func (s Service) requireReaderOrPublic(ctx context.Context, name string) (isPublic bool, _ error) {
	denied := access.Require(ctx, model.RoleRead, name)
	if denied == nil {
		return false, nil
	}

	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return false, err
	}
	if !suite.PublicSnapshot {
		return false, denied
	}
	return true, nil
}

func (s Service) frozenOrCurrent(ctx context.Context, in api.SnapshotIn) (model.Snapshot, error) {
	if in.Attempt > 0 {
		frozen, err := s.store.Frozen(ctx, in.Suite, in.Run, gate.SnapshotRound(in.Attempt, in.Job))
		if err != nil {
			return model.Snapshot{}, err
		}
		if frozen != nil {
			return frozen.Snapshot, nil
		}
	}
	return currentSnapshot(ctx, s.store.Reader, in.Suite, s.now())
}

// currentSnapshot returns the rules that are in force now, on all branches.
func currentSnapshot(ctx context.Context, r store.Reader, name string, now time.Time) (model.Snapshot, error) {
	suite, _, err := r.Suite(ctx, name)
	if err != nil {
		return model.Snapshot{}, err
	}
	rules, err := r.ActiveRules(ctx, name, now)
	if err != nil {
		return model.Snapshot{}, err
	}
	fixes, err := watchedFixes(ctx, r, name, now)
	if err != nil {
		return model.Snapshot{}, err
	}

	trunk, err := r.LatestOnTrunk(ctx, suite)
	if err != nil {
		return model.Snapshot{}, err
	}

	snapshot := model.Snapshot{
		Taken:         now.UTC(),
		Rules:         rules,
		Protection:    suite.Protection,
		DefaultBranch: suite.Trunk(),
		TrunkCommit:   trunk.Commit,
		Fixes:         fixes,
	}
	if suite.Allows(model.Muted) {
		snapshot.ExcuseInheritedHours = suite.ExcuseInheritedHours
	}
	if !suite.AdmitsNewFlakes() && !slices.ContainsFunc(rules, model.Rule.OnEvidence) {
		return snapshot, nil
	}

	watch, err := r.SharedWatch(ctx, suite.ID)
	if err != nil {
		return model.Snapshot{}, err
	}
	snapshot.Admission = suite.Admission(watch)
	giveProofs(suite, watch.Alarms, &snapshot)
	return snapshot, nil
}

// giveProofs gives each rule that has a guard the proven flakes that its automation last saw.
func giveProofs(suite model.Suite, alarms []model.Alarm, snapshot *model.Snapshot) {
	type subject struct{ automation, test, project string }
	proofs := make(map[subject]health.Proofs, len(snapshot.Rules))
	for i := range alarms {
		alarm := &alarms[i]
		if alarm.Proofs.Signatures != nil || alarm.Proofs.Spotless {
			proofs[subject{automation: alarm.Automation, test: alarm.ID, project: alarm.Project}] = alarm.Proofs
		}
	}

	for i := range snapshot.Rules {
		q := &snapshot.Rules[i]
		automation := suite.Automation(q.Automation)
		if automation == nil || !q.OnEvidence() {
			continue
		}

		// The settings may have changed. The rule holds until they are evaluated.
		monitor := automation.Monitor
		if monitor.Kind != health.ByEvidence {
			monitor = health.Monitor{Kind: health.ByEvidence}.WithDefaults()
		}
		q.Facts = monitor.Guard(proofs[subject{automation: q.Automation, test: q.TestID, project: q.Project}], snapshot.Taken)
	}
}

// onBranch leaves in a snapshot only the rules that hold on a branch.
func onBranch(snapshot model.Snapshot, branch string) model.Snapshot {
	snapshot.Rules = slices.DeleteFunc(snapshot.Rules, func(r model.Rule) bool { return !r.OnBranch(branch) })
	return snapshot
}
