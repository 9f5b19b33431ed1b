// Package approval finds out what a change that is yet to be merged is judged against: its base's manifest, and its labels.
package approval

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/process"
	"sickbay/internal/tracker"
	"sickbay/internal/tracker/github"
)

// A Review is of the change that a CI job tests.
type Review struct {
	Job  ci.Job
	Repo checkout.Repo
	Env  process.Env
	Now  func() time.Time
	// Labels, unless nil, are the user's word for the pull request's.
	Labels []string
}

// GitHub returns a client for the job's repository, if the job is on GitHub and has a token.
func (r Review) GitHub() (github.Client, bool) {
	c := tracker.Connection{
		API: r.Env.Get("GITHUB_API_URL"), Project: r.Env.Get("GITHUB_REPOSITORY"), Token: r.Env.GitHubToken(), Now: r.Now,
	}
	return github.New(c), r.Job.Platform == ci.GitHub && c.API != "" && c.Token != ""
}

// Proposal returns the change to a manifest.
func (r Review) Proposal(ctx context.Context, file manifest.File) manifest.Proposal {
	base := r.base(ctx)
	p := manifest.Proposal{
		Fork: sync.OnceValue(func() *manifest.Manifest {
			m, _ := r.copyAt(ctx, r.deepFork(ctx, base), file.Path)
			return m
		}),
		Labels: func() ([]string, string) { return r.labels(ctx) },
	}
	var readable bool
	p.Base, readable = r.copyAt(ctx, base, file.Path)
	if readable && p.Base == nil {
		p.Base, readable = r.policyAt(ctx, base)
	}
	if !readable {
		p.NoBase = r.howToFetch()
	}
	return p
}

// howToFetch says that the base cannot be read, and how a job can get it.
func (r Review) howToFetch() string {
	branch := r.Job.Targets()[0]
	remote, source := "origin", "origin"
	if r.Job.InFork {
		remote, source = parentRemote, cmp.Or(r.Job.BaseRepository, "PARENT_URL")
	}
	command := fmt.Sprintf("git fetch %s +%s:refs/remotes/%s/%s", source, branch, remote, branch)
	return fmt.Sprintf("the base branch %s cannot be read, so its policy is unknown; "+
		"check out all history, or run %q in a step that has the credentials", branch, command)
}

// labels asks GitHub where it can, since a re-run replays the labels of its first attempt.
func (r Review) labels(ctx context.Context) (_ []string, unknown string) {
	switch c, canAsk := r.GitHub(); {
	case r.Labels != nil:
		return r.Labels, ""
	case r.Job.Event != result.EventPullRequest:
		return nil, ""
	case canAsk && r.Job.PullRequest != "":
		labels, err := c.Labels(ctx, r.Job.PullRequest)
		if err == nil {
			return labels, ""
		} else if r.Job.Attempt > 1 {
			return nil, "this re-run could not ask for the labels (" + err.Error() + ")"
		}
	}
	if r.Job.Labels == nil {
		return nil, "CI does not say which labels this one has"
	}
	return r.Job.Labels, ""
}

// Recheck blocks a whole run whose parts relied on a label that is gone, as when only the job that gates them is re-run.
func (r Review) Recheck(ctx context.Context, v *gate.Verdict, runs [][]*gate.RecordedPart) {
	parts := slices.Concat(runs...)
	i := slices.IndexFunc(parts, func(e *gate.RecordedPart) bool { return e.Snapshot.Approval != "" })
	if i < 0 {
		return
	}
	// Only the user's word, or a job of the same pull request, can say which labels it has now.
	samePullRequest := r.Job.PullRequest != "" && r.Job.PullRequest == parts[i].Origin.PullRequest
	if r.Labels == nil && (!samePullRequest || len(v.Quarantined) == 0 && !r.knowsLabels()) {
		return
	}
	if labels, unknown := r.labels(ctx); !manifest.HasLabel(labels, parts[i].Snapshot.Approval) {
		v.Block(gate.KindLabel, "%s ran with the label %q, and %s", parts[i].Name(), parts[i].Snapshot.Approval, cmp.Or(unknown, "the pull request no longer has it")).
			Advice = "Re-run all jobs. If it does have the label, --labels supplies it."
	}
}

// knowsLabels reports whether CI tells this job the pull request's labels.
func (r Review) knowsLabels() bool {
	_, canAsk := r.GitHub()
	return canAsk || r.Job.Labels != nil
}

// parentRemote is the usual name, in a fork's clone, for the repository that it was forked from.
const parentRemote = "upstream"

// base returns the commit at the tip of the branch that the change is for, or "".
func (r Review) base(ctx context.Context) string {
	for _, branch := range r.Job.Targets() {
		for _, way := range r.waysToBase(ctx, branch) {
			if commit := way(); commit != "" {
				return commit
			}
		}
	}
	return ""
}

// waysToBase returns the ways to get at a target branch, with the most recent word first.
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
	tip, announced := "refs/heads/"+branch, r.Job.BaseCommit
	tracked := lookUp("refs/remotes/origin/" + branch)
	local := func() string { return r.local(ctx, branch) }
	switch {
	case r.Job.InFork: // whose own branch of that name is the author's to write
		fetchParent := func() string { return r.Repo.FetchFrom(ctx, r.Job.BaseRepository, branch) }
		ofParent := lookUp("refs/remotes/" + parentRemote + "/" + branch)
		return []func() string{fetchParent, ofParent, lookUp(announced), fetch(announced)}
	case r.Job.Platform == ci.GitHub: // where a checkout is always fresh
		return []func() string{tracked, fetch(tip), lookUp(announced), local}
	}
	return []func() string{fetch(tip), tracked, lookUp(announced), local}
}

// Start returns the commit at which the change left a ref, or else the branch that it is for. It returns "" if git cannot say.
func (r Review) Start(ctx context.Context, ref string) string {
	base := r.Repo.Commit(ctx, ref)
	for _, branch := range r.Job.Targets() {
		if ref == "" && r.Job.Platform == "" { // a person's clone is not fetched into unasked
			base = cmp.Or(base, r.Repo.Commit(ctx, "refs/remotes/origin/"+branch), r.Repo.Commit(ctx, "refs/heads/"+branch))
		}
	}
	if ref == "" && r.Job.Platform != "" {
		base = r.base(ctx)
	}
	return r.deepFork(ctx, base)
}

// deepFork returns the commit that the change started from, or "". It deepens a clone that is too shallow to say.
func (r Review) deepFork(ctx context.Context, base string) string {
	if base == "" {
		return ""
	}
	if start := r.fork(ctx, base); start != "" {
		return start
	}
	shallow, _ := r.Repo.Git(ctx, "rev-parse", "--is-shallow-repository")
	if shallow != "true" || !r.Repo.Deepen(ctx, "--deepen=500", base, r.Repo.Commit(ctx, "HEAD")) {
		return ""
	}
	return r.fork(ctx, base)
}

// local returns the tip of a local branch, unless that may be the change itself, as a fork's of the same name would be.
func (r Review) local(ctx context.Context, branch string) string {
	ref := "refs/heads/" + branch
	commit := r.Repo.Commit(ctx, ref)
	current, _ := r.Repo.Git(ctx, "symbolic-ref", "--quiet", "HEAD")
	onAnotherBranch := current != "" && current != ref
	if onAnotherBranch || commit != r.Repo.Commit(ctx, "HEAD") {
		return commit
	}
	return ""
}

// fork returns the commit that the change started from, or "".
func (r Review) fork(ctx context.Context, base string) string {
	if commit, err := r.Repo.Git(ctx, "merge-base", base, "HEAD"); err == nil {
		return commit
	}
	// A shallow clone still has the names of a merge's parents, and CI's word for the base may be older.
	start := r.Job.BaseCommit
	if parents := r.Repo.Parents(ctx, "HEAD"); len(parents) > 1 && parents[1] == r.Job.Head {
		start = parents[0]
	}
	if commit := r.Repo.Commit(ctx, start); commit != "" || start == "" {
		return commit
	}
	return r.Repo.Fetch(ctx, start)
}

// copyAt returns a manifest as a commit has it, or nil if it has none. It also reports whether that could be found out.
func (r Review) copyAt(ctx context.Context, commit, path string) (_ *manifest.Manifest, readable bool) {
	if commit == "" {
		return nil, false
	}
	name, err := filepath.Rel(r.Repo.Root, path)
	if err != nil || !filepath.IsLocal(name) { // no commit has a file from outside the repository
		return nil, true
	}
	data, err := r.Repo.Blob(ctx, commit, filepath.ToSlash(name))
	if err != nil {
		return nil, r.Repo.Lacks(ctx, commit, filepath.ToSlash(name))
	}
	return manifest.Parse(name, data), true
}

// policyAt returns the usual manifest of a commit without its entries, so that naming a new file escapes no policy.
func (r Review) policyAt(ctx context.Context, commit string) (_ *manifest.Manifest, readable bool) {
	m, readable := r.copyAt(ctx, commit, filepath.Join(r.Repo.Root, manifest.FileName))
	if m != nil {
		m.Entries = nil
	}
	return m, readable
}
