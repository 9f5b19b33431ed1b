package checkout

import (
	"context"
	"strings"
	"time"
)

// An Answer says whether the checkout has a commit in its past.
type Answer uint8

const (
	// Unknown is for a clone that is too shallow to tell, or for no repository.
	Unknown Answer = iota
	// Has means that the checkout descends from the commit.
	Has
	// Lacks means that the checkout surely does not descend from the commit.
	Lacks
)

// deepeningMargin is how far past a commit's date a shallow clone is deepened, since committers' clocks differ.
const deepeningMargin = 24 * time.Hour

// Has says whether the checkout descends from a commit that was made at a time.
// If a shallow clone is too short to tell, it is deepened as far back as that time.
func (r Repo) Has(ctx context.Context, commit string, made time.Time) Answer {
	shallow, err := r.isShallow(ctx)
	if err != nil {
		return Unknown
	}
	if r.descendsFrom(ctx, commit) {
		return Has
	}

	// A full clone would have shown the commit, and no checkout descends from a commit that was made after it.
	if !shallow || r.Committed(ctx, "HEAD").Before(made) {
		return Lacks
	}

	since := made.Add(-deepeningMargin).Format(time.RFC3339)
	if !r.Deepen(ctx, "--shallow-since="+since, r.Commit(ctx, "HEAD")) {
		return Unknown
	}
	if r.descendsFrom(ctx, commit) {
		return Has
	}
	return Lacks
}

// descendsFrom reports whether a commit is in as much of the checkout's past as the clone has.
func (r Repo) descendsFrom(ctx context.Context, commit string) bool {
	_, err := r.Git(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
	return err == nil
}

// Committed returns when a commit was made, or the zero time if the clone does not have it.
func (r Repo) Committed(ctx context.Context, commit string) time.Time {
	text, err := r.Git(ctx, "log", "--max-count=1", "--format=%cI", "--end-of-options", commit, "--")
	if err != nil {
		return time.Time{}
	}
	committed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}
	}
	return committed.UTC()
}

// Parents returns the hashes of a commit's parents, or nil if the clone does not have the commit.
// It reads the commit itself, which names its parents even where a shallow clone lacks them.
func (r Repo) Parents(ctx context.Context, commit string) []string {
	text, err := r.Git(ctx, "cat-file", "--end-of-options", "commit", commit)
	if err != nil {
		return nil
	}

	var parents []string
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, isParent := strings.CutPrefix(line, "parent "); isParent {
			parents = append(parents, parent)
		}
	}
	return parents
}
