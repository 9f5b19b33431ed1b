package recorder

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
)

// Plan returns the plan that all shards of the job's run follow.
//
// Whether to ask for one depends only on what those have in common. It must not depend on the
// answer: a shard that fell back by itself would leave out tests that it took for another's.
func (j *Recording) Plan(ctx context.Context, lane result.Lane, choice shard.Choice) (shard.Plan, error) {
	o := j.settle()
	switch {
	case !j.Client.Remote: // each machine has a history of its own
	case strings.Contains(o.Branch, ":"):
		j.Notify("a fork's pull request gets no plan from the server, so durations are not used; --plan FILE would give it one")
	case strings.HasPrefix(o.Run, result.LocalRun):
		j.Notify("nothing names this run, so its shards cannot share a plan, and durations are not used; give each the same --run KEY")
	default:
		plan, err := j.AskPlan(ctx, o.Suite, api.PlanFor{Run: o.Run, Variant: o.Variant, Lane: lane, Shards: o.Shard.Count, Choice: choice})
		if err != nil {
			return nil, fmt.Errorf("shard %s could not get its run's plan, and a guess could drop tests: %w. "+
				`Run it again once that is put right, or give every shard --plan FILE, which "sickbay suite plan --fallback" writes even with no server`, o.Shard, err)
		}
		return plan.Shards, nil
	}
	return shard.Blank(o.Shard.Count), nil
}

// AskPlan has the history divide a suite, and tries again after a fault that may pass.
func (h Connection) AskPlan(ctx context.Context, suite string, want api.PlanFor) (plan shard.PlanFile, _ error) {
	const most = 2000 // which fit in a request. Any more would only improve the balance
	want.Choice.Selectors = want.Choice.Selectors[:min(most, len(want.Choice.Selectors))]
	ctx, cancel := h.within(ctx, 30*time.Second)
	defer cancel()
	err := h.persist(ctx, func() (err error) {
		plan, err = client.Call(ctx, h.Client, api.MakePlan, api.PlanIn{InSuite: api.InSuite{Suite: suite}, Body: want})
		return err
	})
	if err != nil {
		return plan, err
	}
	if err := plan.Check(want.Shards); err != nil {
		return plan, fmt.Errorf("%s gave a plan that cannot be followed: %w", h.Client.Where, err)
	}
	return plan, nil
}
