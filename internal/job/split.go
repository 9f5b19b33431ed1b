package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

// split returns the share of a spec's tests that the job runs, or nil for all that its command does.
func (s *session) split(ctx context.Context, spec runner.Spec) (*shard.Split, error) {
	own := s.Record.Origin.Shard
	switch labelsOnly := s.runner.ReportsOnly || s.runner.ShardsItself; {
	case !s.Split || own.Count == 0:
		return nil, nil
	case labelsOnly && s.Plan != nil:
		return nil, errors.New("--plan cannot be followed, since the command shards itself or is judged by its reports alone; " +
			"drop --plan, or the command's own flags for shards")
	case s.runner.ReportsOnly:
		s.Notify("--shard only labels this part: sickbay cannot choose this command's tests")
		return nil, nil
	case labelsOnly:
		s.Notify(runner.ShardsItself)
		return nil, nil
	}
	split := &shard.Split{Plan: s.Plan, Index: own.Index}
	if split.Plan == nil {
		var err error
		if split.Plan, err = s.Record.Plan(ctx, s.Lane, choiceOf(spec)); err != nil {
			return nil, err
		}
	}
	if split.Plan.Size() == 0 {
		s.Notify(fmt.Sprintf("running shard %s, split by name", own))
	} else {
		expected := time.Duration(split.Plan[own.Index-1].Micros) * time.Microsecond
		s.Notify(fmt.Sprintf("running shard %s, split by duration; its known tests take %s", own, expected.Round(time.Millisecond)))
	}
	return split, nil
}

// Choice returns the tests that take a share of a plan for the job.
func (j Request) Choice() shard.Choice { return choiceOf(j.inLane(j.Lane, j.IncludeSkipped)) }

func choiceOf(spec runner.Spec) shard.Choice {
	choice := shard.Choice{Only: spec.Others == runner.Omit}
	for _, q := range spec.Rules {
		if runs := q.Action != rule.Skip; runs == choice.Only {
			choice.Selectors = append(choice.Selectors, q.Selector)
		}
	}
	return choice
}
