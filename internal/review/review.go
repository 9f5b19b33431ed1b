// Package review finds out what a change that is yet to be merged is judged against: its base's manifest, and its labels.
package review

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sickbay/internal/ci"
	"sickbay/internal/gate"
	"sickbay/internal/github"
	"sickbay/internal/manifest"
	"sickbay/internal/process"
	"sickbay/internal/repo"
	"sickbay/internal/result"
)

// A Review is of the change that a CI job tests.
type Review struct {
	Job  ci.Job
	Repo repo.Repo
	Env  process.Env
	Now  func() time.Time
	// Labels, unless nil, are the user's word for the pull request's.
	Labels []string
}

// GitHub returns a client for the job's repository, if the job is on GitHub and has a token.
func (r Review) GitHub() (github.Client, bool) {
	c := github.Client{
		API: strings.TrimRight(r.Env.Get("GITHUB_API_URL"), "/"), Repository: r.Env.Get("GITHUB_REPOSITORY"),
		Token: r.Env.GitHubToken(), Now: r.Now, Sleep: github.Sleep,
	}
	return c, r.Job.Platform == ci.GitHub && c.API != "" && c.Token != ""
}

// Proposal returns the change to a manifest.
func (r Review) Proposal(ctx context.Context, file manifest.File) manifest.Proposal {
	base := r.base(ctx)
	return manifest.Proposal{
		Base:   cmp.Or(r.copyAt(ctx, base, file.Path), r.policyAt(ctx, base)),
		Fork:   sync.OnceValue(func() *manifest.Manifest { return r.copyAt(ctx, r.fork(ctx, base), file.Path) }),
		Labels: func() ([]string, string) { return r.labels(ctx) },
	}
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
func (r Review) Recheck(ctx context.Context, v *gate.Verdict, runs [][]*gate.Evidence) {
	parts := slices.Concat(runs...)
	i := slices.IndexFunc(parts, func(e *gate.Evidence) bool { return e.Snapshot.Approval != "" })
	if i < 0 || len(v.Quarantined) == 0 || r.Job.PullRequest == "" || r.Job.PullRequest != parts[i].Origin.PullRequest {
		return
	}
	if labels, unknown := r.labels(ctx); !manifest.HasLabel(labels, parts[i].Snapshot.Approval) {
		v.Block(gate.KindLabel, "%s ran with the label %q, and %s", parts[i].Name(), parts[i].Snapshot.Approval, cmp.Or(unknown, "the pull request no longer has it")).
			Advice = "Re-run all jobs. If it does have the label, --labels supplies it."
	}
}

// base returns the commit at the tip of the branch that the change is for, or "".
func (r Review) base(ctx context.Context) string {
	for _, branch := range r.Job.Targets() {
		ways := []func() string{
			func() string { return r.Repo.Fetch(ctx, "refs/heads/"+branch) },
			func() string { return r.Repo.Commit(ctx, "refs/remotes/origin/"+branch) },
			func() string { return r.Repo.Commit(ctx, r.Job.BaseCommit) },
			func() string { return r.local(ctx, branch) },
		}
		if r.Job.Platform == ci.GitHub { // where a checkout is always fresh
			ways[0], ways[1] = ways[1], ways[0]
		}
		for _, way := range ways {
			if commit := way(); commit != "" {
				return commit
			}
		}
	}
	return ""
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
	if base == "" {
		return ""
	}
	start := r.fork(ctx, base)
	if shallow, _ := r.Repo.Git(ctx, "rev-parse", "--is-shallow-repository"); start == "" && shallow == "true" && r.Repo.Deepen(ctx, "--deepen=500", base, r.Repo.Commit(ctx, "HEAD")) {
		start = r.fork(ctx, base)
	}
	return start
}

// local returns the tip of a local branch, unless that is the change itself, as a fork's of the same name would be.
func (r Review) local(ctx context.Context, branch string) string {
	if commit := r.Repo.Commit(ctx, "refs/heads/"+branch); commit != r.Repo.Commit(ctx, "HEAD") {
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
	if head, _ := r.Repo.Git(ctx, "cat-file", "commit", "HEAD"); r.Job.Head != "" {
		if lines := strings.Split(head, "\n"); len(lines) > 2 && lines[2] == "parent "+r.Job.Head {
			start = strings.TrimPrefix(lines[1], "parent ")
		}
	}
	if commit := r.Repo.Commit(ctx, start); commit != "" || start == "" {
		return commit
	}
	return r.Repo.Fetch(ctx, start)
}

func (r Review) copyAt(ctx context.Context, commit, path string) *manifest.Manifest {
	name, err := filepath.Rel(r.Repo.Root, path)
	if commit == "" || err != nil {
		return nil
	}
	data, err := r.Repo.Blob(ctx, commit, filepath.ToSlash(name))
	if err != nil {
		return nil
	}
	return manifest.Parse(name, data)
}

// policyAt returns the usual manifest of a commit without its entries, so that naming a new file escapes no policy.
func (r Review) policyAt(ctx context.Context, commit string) *manifest.Manifest {
	m := r.copyAt(ctx, commit, filepath.Join(r.Repo.Root, manifest.FileName))
	if m != nil {
		m.Entries = nil
	}
	return m
}
