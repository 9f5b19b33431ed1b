package recorder

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/blame"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
)

// This file gathers what it takes to excuse the failures that a pull request inherits. Package blame decides which.

// A placedTest is a test in one project, and under one label of executions.
type placedTest struct{ id, project, label string }

// withInherited adds to a snapshot the rules that excuse the job's inherited failures, if its suite has chosen that.
func (j *Recording) withInherited(ctx context.Context, snapshot rule.Snapshot, stored model.Snapshot) rule.Snapshot {
	if stored.ExcuseInheritedHours == 0 || !blame.MayBePardoned(j.Origin, stored.DefaultBranch) {
		return snapshot
	}
	pardon := blame.Pardon{
		Lasts: time.Duration(stored.ExcuseInheritedHours) * time.Hour,
		// The history's clock stood still when it froze the snapshot, and the job's may be behind.
		Now:         slices.MaxFunc([]time.Time{stored.Taken, j.Now()}, time.Time.Compare),
		Protections: []*rule.Protection{stored.Protection, snapshot.Protection},
	}

	breakages, err := j.breakagesAtBase(ctx, pardon.Now.Add(-pardon.Lasts))
	if err != nil {
		snapshot.Warnings = append(slices.Clip(snapshot.Warnings), "no inherited failure is excused: "+err.Error())
		return snapshot
	}

	j.pardonsFor = pardon.Lasts
	j.unexcused = map[placedTest]string{}
	for i, touch := range j.touchesOf(ctx, breakages) {
		broken := breakages[i]
		excuse, objection := pardon.Excuse(broken, touch)
		if excuse != nil {
			snapshot.Rules = append(slices.Clip(snapshot.Rules), excuse)
		} else {
			j.unexcused[placedTest{id: broken.Test.Test().ID(), project: broken.Test.Project, label: broken.Label}] = objection
		}
	}
	return snapshot
}

// breakagesAtBase returns the tests that are broken at the job's base commit. While the trunk has had no failure since
// a time, it returns none, and fetches nothing.
func (j *Recording) breakagesAtBase(ctx context.Context, since time.Time) ([]blame.Breakage, error) {
	var answer api.Breakages
	ask := func(atBase api.AtBase) (wantsMore bool, err error) {
		ctx, cancel := j.within(ctx, 2*briefly)
		defer cancel()

		question := api.BreakagesFor{AtBase: atBase, Since: since}
		in := api.ListBreakagesIn{InSuite: api.InSuite{Suite: j.Origin.Suite}, Body: question}
		answer, err = client.Call(ctx, j.Client, api.ListBreakages, in)
		lacksBeginning := slices.ContainsFunc(answer.Tests, func(broken blame.Breakage) bool { return broken.LastGood == "" })
		return answer.AnyFailure && (!answer.Compared || lacksBeginning), err
	}

	if err := j.askAtBase(ctx, j.originWithBase(), ask); err != nil {
		return nil, err
	}
	if answer.AnyFailure && j.settleBase(ctx) {
		if err := j.askAtBase(ctx, j.Origin, ask); err != nil {
			return nil, err
		}
	}
	return answer.Tests, nil
}

// touchesOf says of each broken test whether its file differs from the base's, or from that in which it was seen to fail.
func (j *Recording) touchesOf(ctx context.Context, breakages []blame.Breakage) []blame.Touch {
	positionsByCommit := map[string][]int{}
	for i, broken := range breakages {
		positionsByCommit[broken.Compared] = append(positionsByCommit[broken.Compared], i)
	}

	touches := make([]blame.Touch, len(breakages))
	tree := source.New(j.Repo)
	for compared, positions := range positionsByCommit {
		var tests []*result.Result
		for _, position := range positions {
			tests = append(tests, breakages[position].Test.With(result.Failed))
		}
		for i, touch := range tree.FileTouches(ctx, slices.Compact([]string{j.Origin.Base, compared}), tests) {
			touches[positions[i]] = touch
		}
	}
	return touches
}

// explainUnexcused tells an inherited failure why it blocks, in a suite that excuses such failures.
func (j *Recording) explainUnexcused(reason *gate.Reason) {
	failed := reason.Result
	if j.pardonsFor == 0 || failed.Blame.Kind != result.BlameInherited {
		return
	}
	whose := *failed.Blame
	objection := j.unexcused[placedTest{id: failed.ID(), project: failed.Project, label: failed.Label}]
	if ended := whose.Since.Add(j.pardonsFor); objection == "" && ended.Before(j.Now()) {
		objection = blame.TimeIsUp(ended) // A trunk that has had no failure for so long was not asked for its breakages.
	}
	if objection != "" {
		whose.Message += " It is not excused: " + objection + "."
		reason.Attribute(whose)
	}
}
