package checkout

import (
	"context"
	"time"
)

// An Answer is whether the checkout has a commit in its past.
type Answer uint8

// Unknown is for a clone that is too shallow to tell, or for no repository.
const (
	Unknown Answer = iota
	Has
	Lacks
)

// Committed returns when a commit was made, or the zero time.
func (r Repo) Committed(ctx context.Context, commit string) time.Time {
	text, _ := r.Git(ctx, "log", "--max-count=1", "--format=%cI", "--end-of-options", commit, "--")
	at, _ := time.Parse(time.RFC3339, text)
	return at.UTC()
}

// Has says whether the checkout descends from a commit that was made at a time. It deepens a shallow clone as far as that.
func (r Repo) Has(ctx context.Context, commit string, made time.Time) Answer {
	descends := func() bool {
		_, err := r.Git(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
		return err == nil
	}
	shallow, err := r.Git(ctx, "rev-parse", "--is-shallow-repository")
	switch {
	case err != nil:
		return Unknown
	case descends():
		return Has
	case shallow == "false" || r.Committed(ctx, "HEAD").Before(made):
		return Lacks
	case !r.Deepen(ctx, "--shallow-since="+made.Add(-24*time.Hour).Format(time.RFC3339), r.Commit(ctx, "HEAD")):
		return Unknown
	}
	if descends() {
		return Has
	}
	return Lacks
}

// Deepen fetches more of some commits' past into a shallow clone, as far as an option of git's says, and reports whether it could.
func (r Repo) Deepen(ctx context.Context, option string, commits ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	_, err := r.Git(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", option, "--end-of-options", "origin"}, commits...)...)
	return err == nil
}
