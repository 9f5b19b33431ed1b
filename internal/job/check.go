package job

import (
	"context"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest/entrycheck"
	"sickbay/internal/job/manifest/stale"
)

// Check lists the command's tests in each lane, and holds the manifest against them. It runs none.
// findBase returns the commit before the change under test, or "", and is called only if an entry picks no test.
func (r Request) Check(ctx context.Context, findBase func() string) (gate.Verdict, error) {
	if len(r.Snapshot.Faults) > 0 {
		return gate.JudgeRules(r.Snapshot), nil
	}
	j, err := r.start()
	if err != nil {
		return gate.Verdict{}, err
	}
	defer j.close()
	return j.check(ctx, findBase)
}

func (j *job) check(ctx context.Context, findBase func() string) (gate.Verdict, error) {
	if err := j.requireLister(); err != nil {
		return gate.Verdict{}, err
	}
	unlisted := map[*rule.Rule]string{}
	required, err := j.listLane(ctx, result.LaneRequired, unlisted)
	if err != nil {
		return gate.Verdict{}, err
	}
	quarantine, err := j.listLane(ctx, result.LaneQuarantine, unlisted)
	if err != nil {
		return gate.Verdict{}, err
	}

	moved := map[*rule.Rule]string{}
	search := stale.Search{Repo: j.Spec.Repo, Earlier: findBase, Thorough: true}
	for _, e := range search.Find(ctx, j.Snapshot.Rules, required.Results) {
		moved[e.Entry] = stale.Advice(e)
	}
	listing := entrycheck.Listing{Required: required, Quarantine: quarantine, Unlisted: unlisted, Moved: moved}
	return entrycheck.Check(j.Snapshot, listing), nil
}

// listLane returns a lane's tests, and notes in unlisted why the runner could not show the tests of some rules.
func (j *job) listLane(ctx context.Context, lane result.Lane, unlisted map[*rule.Rule]string) (result.Part, error) {
	request := j.inLane(lane, true)
	listed, err := j.list(ctx, request)
	if err != nil {
		return result.Part{}, err
	}
	if listed.Warning != "" && !slices.Contains(j.Snapshot.Warnings, listed.Warning) {
		j.warn(listed.Warning)
	}
	j.Redaction.AllButFailures(&listed.Report, j.Snapshot)
	for i, q := range request.Rules { // These are the snapshot's rules, or copies of them, in its order.
		unlisted[j.Snapshot.Rules[i]] = listed.Unlisted[q]
	}
	return listed.Part, nil
}
