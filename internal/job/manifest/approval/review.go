// Package approval finds out what a change that is yet to be merged is judged against: its base's manifest, and its labels.
package approval

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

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

// GitHub returns a client for the job's repository, and reports whether the job is on GitHub and has a token.
func (r Review) GitHub() (github.Client, bool) {
	connection := tracker.Account{
		API:     r.Env.Get("GITHUB_API_URL"),
		Project: r.Env.Get("GITHUB_REPOSITORY"),
		Token:   r.Env.GitHubToken(),
		Now:     r.Now,
	}
	usable := r.Job.Platform == ci.GitHub && connection.API != "" && connection.Token != ""
	return github.New(connection), usable
}

// Proposal returns the change to a manifest.
func (r Review) Proposal(ctx context.Context, file manifest.File) manifest.Proposal {
	base := r.baseCommit(ctx)
	proposal := manifest.Proposal{
		Fork: sync.OnceValue(func() *manifest.Manifest {
			atFork, _ := r.manifestAt(ctx, r.forkPoint(ctx, base), file.Path)
			return atFork
		}),
		Labels: func() ([]string, string) { return r.labels(ctx) },
	}

	atBase, readable := r.manifestAt(ctx, base, file.Path)
	if readable && atBase == nil {
		atBase, readable = r.policyAt(ctx, base)
	}
	proposal.Base = atBase
	if !readable {
		proposal.NoBase = r.howToFetch()
	}
	return proposal
}

// howToFetch says that the base cannot be read, and how a job can get it.
func (r Review) howToFetch() string {
	remote := "origin"
	source := "origin"
	if r.Job.InFork {
		remote = parentRemote
		source = cmp.Or(r.Job.BaseRepository, "PARENT_URL")
	}

	branch := r.Job.Targets()[0]
	command := fmt.Sprintf("git fetch %s +%s:refs/remotes/%s/%s", source, branch, remote, branch)
	return fmt.Sprintf("the base branch %s cannot be read, so its policy is unknown; "+
		"check out all history, or run %q in a step that has the credentials", branch, command)
}

// manifestAt returns a manifest as a commit has it, or nil if it has none. It also reports whether that could be found out.
func (r Review) manifestAt(ctx context.Context, commit, path string) (_ *manifest.Manifest, readable bool) {
	if commit == "" {
		return nil, false
	}

	// No commit has a file from outside the repository.
	name, err := filepath.Rel(r.Repo.Root, path)
	if err != nil || !filepath.IsLocal(name) {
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
	usual, readable := r.manifestAt(ctx, commit, filepath.Join(r.Repo.Root, manifest.FileName))
	if usual != nil {
		usual.Entries = nil
	}
	return usual, readable
}
