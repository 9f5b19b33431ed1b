package ingest

import (
	"cmp"
	"context"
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
func (s Service) Plan(ctx context.Context, in api.PlanIn) (plan shard.PlanFile, _ error) {
	want, role := in.Body, model.RoleUpload
	if want.Run == "" {
		role = model.RoleRead
	}
	if err := cmp.Or(access.Require(ctx, role, in.Suite), refusal.CheckName("a run's key", want.Run), refusal.CheckName("a variant", want.Variant)); err != nil {
		return plan, err
	}
	if want.Run == "" {
		return s.newPlan(ctx, in.Suite, want)
	}
	// The command is no part of the name: shards whose commands differ, if only in a report's name, must still agree.
	name := fmt.Sprintf("run %s\n%s\n%s\n%d", want.Run, want.Variant, want.Lane, want.Shards)
	if found, err := s.store.Plan(ctx, in.Suite, name, &plan); found || err != nil {
		return plan, err
	}
	fresh, err := s.newPlan(ctx, in.Suite, want)
	if err != nil {
		return plan, err
	}
	err = s.store.Write(ctx, func(w store.Writer) error {
		err := w.AddPlan(ctx, in.Suite, name, fresh, s.now())
		if err == nil { // another shard's may have come first
			_, err = w.Plan(ctx, in.Suite, name, &plan)
		}
		return err
	})
	return plan, err
}

func (s Service) newPlan(ctx context.Context, suite string, want api.PlanFor) (shard.PlanFile, error) {
	recorded, err := s.query.Timings(ctx, suite, want.Variant)
	timings := make([]shard.Timing, len(recorded))
	for i, t := range recorded {
		timings[i] = shard.Timing{Result: t.With(result.Passed), Load: shard.Load{Step: t.Step, Micros: t.Micros}}
	}
	return shard.PlanFile{Version: shard.FileVersion, Shards: shard.New(shard.Weigh(timings, want.Choice), want.Shards)}, err
}
