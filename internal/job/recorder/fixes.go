package recorder

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
)

// withGrace puts in force each rule for branches that lack a fix, if the job's is known to be one.
// The default branch never is: a squashed fix is there under another name.
func (j *Recording) withGrace(ctx context.Context, s model.Snapshot) model.Snapshot {
	for i, r := range s.Rules {
		if r.Unless != nil && j.Origin.Branch != s.DefaultBranch && j.Repo.Has(ctx, r.Unless.Commit, r.Unless.Committed) == checkout.Lacks {
			s.Rules[i].Unless = nil
		}
	}
	return s
}

// refuted returns the triages whose tests flaked here although the commit has their fix. A
// failure of another kind that no retry passed may be a fair catch, and reopens nothing.
func (j *Recording) refuted(ctx context.Context, results []*result.Result) (triages []string) {
	failed := slices.DeleteFunc(slices.Clone(results), func(r *result.Result) bool { return r.Outcome >= result.Passed })
	for _, f := range j.stored.Fixes {
		flaked := slices.ContainsFunc(failed, func(r *result.Result) bool {
			return r.Project == f.Project && r.ID() == f.TestID && (r.PassedOnce() || r.Signatures()[0].ID() == f.Signature)
		})
		if flaked && (f.Released && j.Origin.Branch == j.stored.DefaultBranch || j.Repo.Has(ctx, f.Commit, f.Committed) == checkout.Has) {
			triages = append(triages, f.Triage)
		}
	}
	return triages
}
