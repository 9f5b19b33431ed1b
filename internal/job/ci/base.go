package ci

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
)

// announcedCommit returns a commit that CI names, or "" for anything else, such as the zeros that stand for none.
func announcedCommit(name string) string {
	if !result.IsCommit(name) || strings.Trim(name, "0") == "" {
		return ""
	}
	return name
}

// isOnTarget reports whether the job tests the target branch itself.
func (j Job) isOnTarget() bool {
	return slices.Contains(j.Targets(), j.Branch) && !j.Proposed() && j.Event != result.EventMergeQueue
}

// BaseAtHand returns the commit that has all but the job's change, as far as CI and the clone say it with no fetch.
// It also reports whether that is sure. If it is not, a fetch may find the commit, or a nearer one.
//
// On the target branch itself, the change is all that was pushed. Outside CI it is what is uncommitted, or else the last commit.
func (j Job) BaseAtHand(ctx context.Context, repo checkout.Repo) (commit string, isSure bool) {
	if j.Onto != "" {
		return j.Onto, true
	}
	// What a push to any other branch came after is that branch's own work.
	isBeforeWholeChange := j.isOnTarget() || j.Event == result.EventMergeQueue
	if j.Before != "" && isBeforeWholeChange && !j.OtherCommit {
		return j.Before, true
	}
	if !result.IsCommit(j.Commit) {
		return "", true
	}

	parents := repo.Parents(ctx, j.Commit)
	if isMergeOfHead := len(parents) == 2 && result.SameCommit(parents[1], j.Head); isMergeOfHead {
		return parents[0], true
	}
	if !j.isOnTarget() {
		// CI's clone may be shallow, or keep an old tip of the target. A person's clone is not fetched into unasked.
		start := j.startInClone(ctx, repo)
		// On a person's branch that has no commit of its own yet, the change may be only files that git does not track.
		isOwnBranch := j.Platform == "" && j.Branch != ""
		if start != j.Commit || isOwnBranch {
			return start, j.Platform == ""
		}
	}

	switch {
	case j.Dirty && j.Platform == "":
		return j.Commit, true
	case len(parents) == 0:
		return "", true
	default:
		return parents[0], true
	}
}

// startInClone returns the commit at which the job's change left its target, by the tips that the clone has, or "".
func (j Job) startInClone(ctx context.Context, repo checkout.Repo) string {
	if j.InFork {
		return j.BaseCommit // The origin's branches are not the target's.
	}

	for _, branch := range j.Targets() {
		refs := []string{"refs/remotes/origin/" + branch}
		if j.Platform == "" {
			refs = append(refs, "refs/heads/"+branch) // It may have commits that are not pushed yet.
		}
		tips, _ := repo.Git(ctx, append([]string{"for-each-ref", "--format=%(objectname)"}, refs...)...)
		if tips != "" {
			start, _ := repo.Git(ctx, append([]string{"merge-base", j.Commit}, strings.Fields(tips)...)...)
			return start
		}
	}
	return ""
}
