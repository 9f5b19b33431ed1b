package checkout

import (
	"context"
	"strings"
	"time"
)

// FetchFrom gets a branch's tip from another repository than the origin, and returns it or "". It sends no token of sickbay's.
func (r Repo) FetchFrom(ctx context.Context, address, branch string) string {
	if address == "" || strings.ContainsAny(branch, ":*") { // which would make it a refspec that writes
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// A fork shares nearly all its past with its parent, so there is no need to bound the depth.
	_, err := r.Git(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
		"--end-of-options", address, "refs/heads/"+branch)
	if err != nil {
		return ""
	}
	return r.Commit(ctx, "FETCH_HEAD")
}

// Lacks reports whether a commit is known to have nothing at a path. A file whose content cannot be had is not lacking.
func (r Repo) Lacks(ctx context.Context, commit, file string) bool {
	listed, err := r.Git(ctx, "--literal-pathspecs", "ls-tree", commit, "--", file)
	return err == nil && listed == ""
}

// Parents returns a commit's. A shallow clone still has their names.
func (r Repo) Parents(ctx context.Context, commit string) (parents []string) {
	text, _ := r.Git(ctx, "cat-file", "--end-of-options", "commit", commit)
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, isParent := strings.CutPrefix(line, "parent "); isParent {
			parents = append(parents, parent)
		}
	}
	return parents
}
