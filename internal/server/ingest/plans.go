package ingest

import (
	"context"
	"errors"
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// Plan divides a suite by its timings. A run's first plan is kept, for its other shards and for re-runs.
func (s Service) Plan(ctx context.Context, in api.PlanIn) (shard.PlanFile, error) {
	want := in.Body
	isKept := want.Run != ""

	role := model.RoleRead
	if isKept {
		role = model.RoleUpload
	}
	if err := access.Require(ctx, role, in.Suite); err != nil {
		return shard.PlanFile{}, err
	}
	if err := errors.Join(refusal.CheckName("a run's key", want.Run), refusal.CheckName("a variant", want.Variant)); err != nil {
		return shard.PlanFile{}, err
	}

	if isKept {
		return s.planOfRun(ctx, in.Suite, want)
	}
	return s.newPlan(ctx, in.Suite, want)
}

// planOfRun returns the plan that is kept for a run, which it makes if there is none.
func (s Service) planOfRun(ctx context.Context, suite string, want api.PlanFor) (shard.PlanFile, error) {
	// The command is no part of the name: shards whose commands differ, if only in a report's name, must still agree.
	name := fmt.Sprintf("run %s\n%s\n%s\n%d", want.Run, want.Variant, want.Lane, want.Shards)

	var kept shard.PlanFile
	found, err := s.store.Plan(ctx, suite, name, &kept)
	if err != nil || found {
		return kept, err
	}

	fresh, err := s.newPlan(ctx, suite, want)
	if err != nil {
		return shard.PlanFile{}, err
	}
	err = s.store.Write(ctx, func(w store.Writer) error {
		if err := w.AddPlan(ctx, suite, name, fresh, s.now()); err != nil {
			return err
		}
		// Another shard's plan may have come first.
		_, err := w.Plan(ctx, suite, name, &kept)
		return err
	})
	return kept, err
}

func (s Service) newPlan(ctx context.Context, suite string, want api.PlanFor) (shard.PlanFile, error) {
	recorded, err := s.query.Timings(ctx, suite, want.Variant)
	if err != nil {
		return shard.PlanFile{}, err
	}

	timings := make([]shard.Timing, len(recorded))
	for i, t := range recorded {
		timings[i] = shard.Timing{Result: t.With(result.Passed), Load: shard.Load{Step: t.Step, Micros: t.Micros}}
	}
	return shard.PlanFile{Version: shard.FileVersion, Shards: shard.New(shard.UnitLoads(timings, want.Choice), want.Shards)}, nil
}
