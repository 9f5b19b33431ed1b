package job

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/taskcache"
)

// runFirst makes the user's own run.
//
// A run that mutes may write to no task cache, so a team whose every run muted would never get a hit.
// Behind such a cache, the command therefore runs as it is, and only runs muted if quarantined tests have failed.
func (j *job) runFirst(ctx context.Context, request runner.RunRequest, split *shard.Split) (runner.CommandResult, error) {
	onlyMutes := request.Changes() && !request.LeavesOut() && split == nil
	if !request.BehindCache || !onlyMutes {
		return j.runCommand(ctx, request, split)
	}

	plain, err := j.runCommand(ctx, runner.RunRequest{Spec: j.Spec}, nil)
	if err != nil || ctx.Err() != nil {
		return plain, err
	}
	if !mutingWouldHelp(plain.Results, request) {
		return plain, nil
	}

	j.Notify("running the command again, with quarantined tests muted and nothing written to its task cache")
	request.Stdin = nil
	muted, err := j.runCommand(ctx, request, nil)
	muted.Part = afterEarlierRun(plain.Part, muted.Part)
	return muted, err
}

// afterEarlierRun returns a run of the command together with an earlier one, whose failures stand.
func afterEarlierRun(earlier, later result.Part) result.Part {
	later.Report = joinRuns(earlier.Report, later.Report)
	later.Executions = slices.Concat(asRunAgain(earlier.Executions), later.Executions)
	result.Relink(later.Executions, later.Results)
	return later
}

// asRunAgain returns a plain run's executions, once a muted run has followed. One that did not pass was not cached, and
// may only have been stopped for another's failure. So the muted run's exit code and proof speak for it.
func asRunAgain(plain []result.Execution) []result.Execution {
	executions := slices.Clone(plain)
	for i := range executions {
		executions[i].ExitCode = nil
		executions[i].Proof = result.Confirmed
		executions[i].Unproven = ""
	}
	return executions
}

// mutingWouldHelp reports whether tests have failed, and a request would mute or hold each of them.
func mutingWouldHelp(results []*result.Result, request runner.RunRequest) bool {
	matches := rule.Match(request.Rules, results)
	anyFailed := false
	for _, r := range results {
		if !r.Fails() {
			continue
		}
		if request.Others != runner.Hold && !matches.Covers(r) {
			return false
		}
		anyFailed = true
	}
	return anyFailed
}

// joinRuns returns what a plain run and the muted run after it show together. A failure in either stands.
func joinRuns(plain, muted result.Report) result.Report {
	var mutedResults result.Builder
	for _, r := range muted.Results {
		mutedResults.Repeat(r)
	}

	joined := muted
	for _, r := range plain.Results {
		if again := mutedResults.FindLike(r); again != nil {
			again.Follow(r)
			continue
		}
		joined.Results = append(joined.Results, r)
		if r.Fails() {
			message := "the muted run proves nothing, since it left out " + r.Name()
			joined.Errors = append(joined.Errors, result.Error{Scope: r.Scope, Message: message})
		}
	}

	for _, e := range errorsOfFiles(plain.Errors) {
		cameAgain := slices.ContainsFunc(muted.Errors, func(again result.Error) bool { return again.String() == e.String() })
		if !cameAgain {
			joined.Errors = append(joined.Errors, e)
		}
	}
	joined.Orderings = slices.Concat(muted.Orderings, plain.Orderings)
	return joined
}

// errorsOfFiles returns those of a plain run's errors that stand whatever a muted run shows.
//
// The first failure ends a plain run, and with it the tasks that were under way. So only errors that belong
// to a file stand. Whatever else went wrong was not cached, and runs again.
func errorsOfFiles(all []result.Error) []result.Error {
	return slices.DeleteFunc(slices.Clone(all), func(e result.Error) bool { return e.Scope == "" })
}

// keepOutOfEnclosingCache blocks a part that passes only through sickbay's doing, if sickbay runs inside a cached task.
func (j *job) keepOutOfEnclosingCache(ran *runner.CommandResult) {
	wholeRerunPassed := j.can.needsWholeRerun(*ran) && ran.Proof == result.Confirmed
	if !wholeRerunPassed {
		taskcache.KeepOut(&ran.Part, j.Snapshot, j.Spec.Repo, j.Spec.Env)
	}
}
