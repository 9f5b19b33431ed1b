package job

import (
	"context"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/taskcache"
)

// executeFirst makes the user's own run.
//
// A run that mutes may write to no task cache, so a team whose every run muted would never get a hit.
// Behind such a cache, the command therefore runs as it is, and only runs muted if quarantined tests have failed.
func (s *session) executeFirst(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	if !spec.BehindCache || !spec.Changes() || spec.LeavesOut() {
		return s.execute(ctx, spec)
	}
	plain, err := s.execute(ctx, s.Spec)
	if err != nil || ctx.Err() != nil || !mutingWouldHelp(plain.Results, spec) {
		return plain, err
	}
	s.Notify("running the command again, with quarantined tests muted and nothing written to its task cache")
	spec.Stdin = nil
	muted, err := s.execute(ctx, spec)
	muted.Report = joinRuns(plain.Report, muted.Report)
	return muted, err
}

// mutingWouldHelp reports whether tests have failed, and a spec would mute or hold each of them.
func mutingWouldHelp(results []*result.Result, spec runner.Spec) bool {
	matches := rule.Match(spec.Rules, results)
	unmuted := func(r *result.Result) bool { return r.Fails() && spec.Others != runner.Hold && !matches.Covers(r) }
	return slices.ContainsFunc(results, (*result.Result).Fails) && !slices.ContainsFunc(results, unmuted)
}

// joinRuns returns what a plain run and the muted run after it show together. A failure in either stands.
func joinRuns(plain, muted result.Report) result.Report {
	var second result.Builder
	for _, r := range muted.Results {
		second.Repeat(r)
	}
	joined := muted
	for _, r := range plain.Results {
		if again := second.Find(r.Test, r.Project); again != nil {
			again.Follow(r)
			continue
		}
		joined.Results = append(joined.Results, r)
		if r.Fails() {
			joined.Errors = append(joined.Errors, result.Error{Scope: r.Scope, Message: "the muted run proves nothing, since it left out " + r.Name()})
		}
	}
	for _, e := range outlastingErrors(plain.Errors) {
		if !slices.ContainsFunc(muted.Errors, func(again result.Error) bool { return again.String() == e.String() }) {
			joined.Errors = append(joined.Errors, e)
		}
	}
	joined.Sessions = slices.Concat(muted.Sessions, plain.Sessions)
	return joined
}

// outlastingErrors returns those of a plain run's errors that stand whatever a muted run shows.
//
// The first failure ends a plain run, and with it the tasks that were under way. So only errors that belong
// to a file stand. Whatever else went wrong was not cached, and runs again.
func outlastingErrors(all []result.Error) []result.Error {
	return slices.DeleteFunc(slices.Clone(all), func(e result.Error) bool { return e.Scope == "" })
}

// keepOutOfEnclosingCache blocks a part that passes only through sickbay's doing, if sickbay runs inside a task that is cached.
func (s *session) keepOutOfEnclosingCache(part *result.Part) {
	passedWhole := part.Believed || s.runner.ReportsOnly && part.Proof == result.Confirmed
	if passedWhole {
		return
	}
	if e, cached := taskcache.Enclosing(s.Spec.Repo, s.Spec.Env); cached && gate.Judge(*part, s.Snapshot).Decision == gate.Pass {
		part.Errors = append(part.Errors, e)
	}
}
