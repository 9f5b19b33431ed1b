package recorder

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
)

// withGrace puts in force each rule for branches that lack a fix, if the job's branch is known to be one.
// The default branch never is: a squashed fix is there under another name.
func (j *Recording) withGrace(ctx context.Context, stored model.Snapshot) model.Snapshot {
	if j.Origin.Branch == stored.DefaultBranch {
		return stored
	}
	for i := range stored.Rules {
		fix := stored.Rules[i].Unless
		if fix != nil && j.Repo.Has(ctx, fix.Commit, fix.Committed) == checkout.Lacks {
			stored.Rules[i].Unless = nil
		}
	}
	return stored
}

// refutedFixes returns the triages whose tests flaked here although the commit has their fix.
func (j *Recording) refutedFixes(ctx context.Context, results []*result.Result) []string {
	var failed []*result.Result
	for _, r := range results {
		if r.FailedAnAttempt() {
			failed = append(failed, r)
		}
	}

	var triages []string
	for _, fix := range j.stored.Fixes {
		flaked := slices.ContainsFunc(failed, func(r *result.Result) bool { return flakedAgain(r, fix) })
		if flaked && j.hasFix(ctx, fix) {
			triages = append(triages, fix.Triage)
		}
	}
	return triages
}

// flakedAgain reports whether a failed result is another flake of a test that was fixed.
// A failure of another kind that no retry passed may be a fair catch, and reopens nothing.
func flakedAgain(r *result.Result, fix model.WatchedFix) bool {
	if r.Project != fix.Project || r.ID() != fix.TestID {
		return false
	}
	return r.PassedOnce() || r.Signatures()[0].ID() == fix.Signature
}

// hasFix reports whether the job's commit has a fix. Once its test is released, the default branch is taken to have it.
func (j *Recording) hasFix(ctx context.Context, fix model.WatchedFix) bool {
	if fix.Released && j.Origin.Branch == j.stored.DefaultBranch {
		return true
	}
	return j.Repo.Has(ctx, fix.Commit, fix.Committed) == checkout.Has
}
