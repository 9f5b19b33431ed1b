package recorder

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Start tells the history that the job has started, and returns the manifest's snapshot with the stored rules added.
func (j *Recording) Start(ctx context.Context, lane result.Lane, manifest rule.Snapshot) rule.Snapshot {
	j.started = true
	go j.fingerprint()
	go j.baseAtHand()

	// If the job is killed, an earlier one's file must not stand for it.
	unfinished := &gate.RecordedPart{Part: result.Part{Lane: lane}, Origin: j.originWithVariant(), Unfinished: true}
	if err := j.writeOut(partfile.New(j.ID, unfinished)); err != nil {
		j.Notify(err.Error())
	}

	manifest = j.InOwnVariant(manifest)
	stored, err := j.announceStart(ctx, lane, briefly)
	if isDenial(err) {
		// A job with a token that cannot upload, or with none, may still get the rules.
		return j.Rules(ctx, manifest)
	}
	if err != nil {
		return j.withoutStoredRules(ctx, manifest, err)
	}
	return j.withStoredRules(ctx, manifest, stored)
}

// announceStart has the history store the job's start, and returns the job's rules. It remembers whether that failed.
func (j *Recording) announceStart(ctx context.Context, lane result.Lane, limit time.Duration) (model.Snapshot, error) {
	ctx, cancel := j.within(ctx, limit)
	defer cancel()

	in := api.StartIn{
		InSuite: api.InSuite{Suite: j.Origin.Suite},
		Body:    api.Start{ID: j.ID, Origin: j.originWithVariant(), Lane: lane},
	}
	stored, err := client.Call(ctx, j.Client, api.StartPart, in)
	j.startErr = err
	return stored.Model(), err
}

// Rules returns the manifest's snapshot with the stored rules added, and stores nothing.
func (j *Recording) Rules(ctx context.Context, manifest rule.Snapshot) rule.Snapshot {
	stored, err := j.fetchRules(ctx)
	manifest = j.InOwnVariant(manifest)
	if err != nil {
		// This keeps the job from waiting needlessly for a history that is down.
		if j.startErr == nil {
			j.startErr = err
		}
		return j.withoutStoredRules(ctx, manifest, err)
	}
	return j.withStoredRules(ctx, manifest, stored)
}

func (j *Recording) fetchRules(ctx context.Context) (model.Snapshot, error) {
	ctx, cancel := j.within(ctx, briefly)
	defer cancel()

	fetch := func(origin result.Origin) (model.Snapshot, error) {
		stored, err := client.Call(ctx, j.Client, api.GetSnapshot, api.NewSnapshotIn(origin, !j.Client.Remote))
		return stored.Model(), err
	}
	stored, err := fetch(j.Origin)
	if err != nil {
		return model.Snapshot{}, err
	}

	// The variant is slow to learn, and only guards and rules for some variants need it.
	needsVariant := len(stored.OtherVariants) > 0 || slices.ContainsFunc(stored.Rules, model.Rule.OnEvidence)
	if j.Origin.Variant == "" && needsVariant {
		return fetch(j.originWithVariant())
	}
	return stored, nil
}

// withStoredRules adds the history's rules to a manifest's, unless the manifest is so faulty that nothing is granted.
func (j *Recording) withStoredRules(ctx context.Context, manifest rule.Snapshot, stored model.Snapshot) rule.Snapshot {
	if manifest.Void() {
		j.stored = model.Snapshot{DefaultBranch: stored.DefaultBranch, TrunkCommit: stored.TrunkCommit} // Tests may still move.
		return manifest
	}
	j.stored = j.withGrace(ctx, stored)
	manifest.Rules = slices.Concat(manifest.Rules, j.followTests(ctx, j.stored).Grants(manifest.Protection))
	manifest.OtherVariants = slices.Concat(manifest.OtherVariants, j.stored.GrantsInOtherVariants(manifest.Protection))
	manifest.Admission = stored.Admission
	return j.withInherited(ctx, j.keepProtection(ctx, manifest), stored)
}

// withoutStoredRules says, now and in the verdict, why a job has only its manifest's rules.
func (j *Recording) withoutStoredRules(ctx context.Context, manifest rule.Snapshot, cause error) rule.Snapshot {
	warning := "stored rules do not apply, and the verdict uses the manifest alone: " + cause.Error()
	j.Notify(warning)
	manifest.Warnings = append(slices.Clip(manifest.Warnings), warning)
	return j.keepProtection(ctx, manifest)
}
