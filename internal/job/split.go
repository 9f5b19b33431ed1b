package job

import (
	"context"
	"fmt"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

// planSplit returns the share of a request's tests that the job runs, or nil for all that its command does.
func (j *job) planSplit(ctx context.Context, request runner.RunRequest) (*shard.Split, error) {
	own := j.origin.Shard
	if !j.Split || own.Count == 0 {
		return nil, nil
	}
	if why := j.whyShardOnlyLabels(); why != "" {
		if j.Plan != nil {
			return nil, j.planRefusal()
		}
		j.Notify(why)
		return nil, nil
	}

	plan := j.Plan
	if plan == nil {
		var err error
		plan, err = j.history.Plan(ctx, j.Lane, choiceOf(request))
		if err != nil {
			return nil, err
		}
	}
	j.Notify(describeShare(plan, own))
	return &shard.Split{Plan: plan, Index: own.Index}, nil
}

// whyShardOnlyLabels says why sickbay does not divide this command's suite, or returns "" if it does.
func (j *job) whyShardOnlyLabels() string {
	switch {
	case !j.can.split():
		return cannotSplit
	case j.chosen.ShardsItself:
		return runner.ShardsItself
	default:
		return ""
	}
}

func describeShare(plan shard.Plan, own result.Shard) string {
	if plan.Size() == 0 {
		return fmt.Sprintf("running shard %s, split by name", own)
	}
	expected := time.Duration(plan[own.Index-1].Micros) * time.Microsecond
	return fmt.Sprintf("running shard %s, split by duration; its known tests take %s", own, expected.Round(time.Millisecond))
}

// Choice returns the tests that take a share of a plan for the job.
func (r Request) Choice() shard.Choice { return choiceOf(r.inLane(r.Lane, r.IncludeSkipped)) }

// choiceOf names the tests that run, if a request runs only some, and else the tests that it leaves out.
func choiceOf(request runner.RunRequest) shard.Choice {
	choice := shard.Choice{Only: request.Others == runner.Omit}
	for _, q := range request.Rules {
		runs := q.Action != rule.Skip
		if runs == choice.Only {
			choice.Selectors = append(choice.Selectors, q.Selector)
		}
	}
	return choice
}
