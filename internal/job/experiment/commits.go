package experiment

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sickbay/internal/core/culprit"
	"sickbay/internal/job/checkout"
)

// A CommitRange is a commit, all that HEAD has had since, and last the working tree.
type CommitRange struct {
	revisions []culprit.Revision
	labels    []culprit.RevisionName
}

// CommitsSince returns the range that starts at the commit which a name stands for. That must be an ancestor of HEAD.
func CommitsSince(ctx context.Context, repo checkout.Repo, name string) (*CommitRange, error) {
	head := repo.Commit(ctx, "HEAD")
	if head == "" {
		return nil, errors.New("the project has no commits in git")
	}
	first := repo.Commit(ctx, name)
	if first == "" {
		return nil, fmt.Errorf("this clone has no commit %q; if it is shallow, fetch more of its history", name)
	}
	if shared, _ := repo.Git(ctx, "merge-base", first, head); shared == "" {
		return nil, fmt.Errorf("%q shares no history with HEAD in this clone", name)
	} else if shared != first {
		return nil, fmt.Errorf("%q is no ancestor of HEAD; the last commit that they share is %.12s", name, shared)
	}

	// Each commit has two lines: the word "commit" with its hash and its parents', and then its title after a colon.
	listed, err := repo.Git(ctx, "rev-list", "--reverse", "--topo-order", "--parents", "--format=:%s", first+".."+head, "--")
	if err != nil {
		return nil, fmt.Errorf("git could not list the commits since %q: %w", name, err)
	}

	commits := &CommitRange{revisions: []culprit.Revision{{}}, labels: []culprit.RevisionName{{Hash: first}}}
	positions := map[string]int{first: 0}
	for line := range strings.Lines(listed) {
		if title, isTitle := strings.CutPrefix(line, ":"); isTitle {
			commits.labels[len(commits.labels)-1].Title = strings.TrimSpace(title)
			continue
		}
		hashes := strings.Fields(strings.TrimPrefix(line, "commit"))
		var revision culprit.Revision
		for _, parent := range hashes[1:] {
			if position, inRange := positions[parent]; inRange {
				revision.Parents = append(revision.Parents, position)
			}
		}
		positions[hashes[0]] = len(commits.revisions)
		commits.revisions = append(commits.revisions, revision)
		commits.labels = append(commits.labels, culprit.RevisionName{Hash: hashes[0]})
	}

	commits.revisions = append(commits.revisions, culprit.Revision{Parents: []int{positions[head]}})
	commits.labels = append(commits.labels, culprit.RevisionName{})
	return commits, nil
}
