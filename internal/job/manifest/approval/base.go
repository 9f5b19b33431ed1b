package approval

import (
	"context"

	"sickbay/internal/job/ci"
)

// parentRemote is the usual name, in a fork's clone, for the repository that it was forked from.
const parentRemote = "upstream"

// baseCommit returns the commit at the tip of the branch that the change is for, or "".
func (r Review) baseCommit(ctx context.Context) string {
	for _, branch := range r.Job.Targets() {
		for _, way := range r.waysToBase(ctx, branch) {
			if commit := way(); commit != "" {
				return commit
			}
		}
	}
	return ""
}

// waysToBase returns the ways to get at a target branch, with the most recent word first. Each returns a commit, or "".
func (r Review) waysToBase(ctx context.Context, branch string) []func() string {
	fetch := func(name string) func() string {
		return func() string {
			if name == "" {
				return ""
			}
			return r.Repo.Fetch(ctx, name)
		}
	}
	lookUp := func(name string) func() string {
		return func() string { return r.Repo.Commit(ctx, name) }
	}
	announced := r.Job.BaseCommit

	// A fork's own branch of that name is the author's to write.
	if r.Job.InFork {
		fetchParent := func() string { return r.Repo.FetchFrom(ctx, r.Job.BaseRepository, branch) }
		return []func() string{
			fetchParent,
			lookUp("refs/remotes/" + parentRemote + "/" + branch),
			lookUp(announced),
			fetch(announced),
		}
	}

	fetchTip := fetch("refs/heads/" + branch)
	tracked := lookUp("refs/remotes/origin/" + branch)
	local := func() string { return r.localTip(ctx, branch) }

	// On GitHub a checkout is always fresh.
	if r.Job.Platform == ci.GitHub {
		return []func() string{tracked, fetchTip, lookUp(announced), local}
	}
	return []func() string{fetchTip, tracked, lookUp(announced), local}
}

// localTip returns the tip of a local branch, unless that may be the change itself, as a fork's of the same name would be.
func (r Review) localTip(ctx context.Context, branch string) string {
	ref := "refs/heads/" + branch
	commit := r.Repo.Commit(ctx, ref)

	current, _ := r.Repo.Git(ctx, "symbolic-ref", "--quiet", "HEAD")
	onAnotherBranch := current != "" && current != ref
	if onAnotherBranch || commit != r.Repo.Commit(ctx, "HEAD") {
		return commit
	}
	return ""
}

// Start returns the commit at which the change left a ref, or else the branch that it is for. It returns "" if git cannot say.
func (r Review) Start(ctx context.Context, ref string) string {
	switch {
	case ref != "":
		return r.forkPoint(ctx, r.Repo.Commit(ctx, ref))
	case r.Job.Platform != "":
		return r.forkPoint(ctx, r.baseCommit(ctx))
	default:
		return r.forkPoint(ctx, r.baseInOwnClone(ctx))
	}
}

// WithoutChange returns the commit that has all but the job's change, or "" if git cannot say.
// It fetches the target branch where what is at hand is not sure.
func (r Review) WithoutChange(ctx context.Context) string {
	atHand, isSure := r.Job.BaseAtHand(ctx, r.Repo)
	if isSure {
		return atHand
	}

	start := r.mergeBase(ctx, r.baseCommit(ctx))
	if start != r.Repo.Commit(ctx, "HEAD") {
		return start
	}
	// The target has the job's commit already, so the change is that commit.
	if parents := r.Repo.Parents(ctx, "HEAD"); len(parents) > 0 {
		return parents[0]
	}
	return ""
}

// mergeBase returns the nearest commit that the change shares with a tip of its target, or "". It deepens a shallow clone.
// Unlike forkPoint, it does not take GitHub's word for the base, which may be a commit that the change lacks.
func (r Review) mergeBase(ctx context.Context, tip string) string {
	shared, err := r.Repo.Git(ctx, "merge-base", tip, "HEAD")
	switch {
	case err == nil:
		return shared
	case r.Job.Platform != ci.GitHub && r.Job.BaseCommit != "":
		return r.Job.BaseCommit // GitLab has worked out the same.
	case tip == "" || !r.deepen(ctx, tip):
		return ""
	}
	shared, _ = r.Repo.Git(ctx, "merge-base", tip, "HEAD")
	return shared
}

// deepen fetches more of the past of a base and of the change into a shallow clone, and reports whether it did.
func (r Review) deepen(ctx context.Context, base string) bool {
	shallow, _ := r.Repo.Git(ctx, "rev-parse", "--is-shallow-repository")
	return shallow == "true" && r.Repo.Deepen(ctx, "--deepen=500", base, r.Repo.Commit(ctx, "HEAD"))
}

// baseInOwnClone returns the tip of the target branch as a person's clone has it, or "". That is not fetched into unasked.
func (r Review) baseInOwnClone(ctx context.Context) string {
	for _, branch := range r.Job.Targets() {
		for _, ref := range []string{"refs/remotes/origin/" + branch, "refs/heads/" + branch} {
			if commit := r.Repo.Commit(ctx, ref); commit != "" {
				return commit
			}
		}
	}
	return ""
}

// forkPoint returns the commit at which the change left a base, or "". It deepens a clone that is too shallow to say.
func (r Review) forkPoint(ctx context.Context, base string) string {
	if base == "" {
		return ""
	}
	if start := r.forkPointAsCloned(ctx, base); start != "" {
		return start
	}

	if !r.deepen(ctx, base) {
		return ""
	}
	return r.forkPointAsCloned(ctx, base)
}

// forkPointAsCloned returns the commit at which the change left a base, or "" if the clone's history is too short to say.
func (r Review) forkPointAsCloned(ctx context.Context, base string) string {
	if commit, err := r.Repo.Git(ctx, "merge-base", base, "HEAD"); err == nil {
		return commit
	}

	// A shallow clone still has the names of a merge's parents, and CI's word for the base may be older.
	start := r.Job.BaseCommit
	if parents := r.Repo.Parents(ctx, "HEAD"); len(parents) > 1 && parents[1] == r.Job.Head {
		start = parents[0]
	}
	if start == "" {
		return ""
	}

	if commit := r.Repo.Commit(ctx, start); commit != "" {
		return commit
	}
	return r.Repo.Fetch(ctx, start)
}
