package checkout

import (
	"context"
	"fmt"
	"strings"
)

// Lineage returns a commit and up to so many in all of those before it, each after all that descend from it.
// It also reports whether the list was cut short because the clone is shallow. A commit that the clone lacks stands alone.
func (r Repo) Lineage(ctx context.Context, commit string, most int) (commits []string, isCutShort bool) {
	shallow, _ := r.isShallow(ctx)
	listed, err := r.Git(ctx, "rev-list", "--date-order", "--parents", fmt.Sprint("--max-count=", most),
		"--end-of-options", commit, "--")
	if err != nil {
		return []string{commit}, shallow
	}

	for line := range strings.Lines(listed) {
		commitAndParents := strings.Fields(line)
		commits = append(commits, commitAndParents[0])

		// Past a commit whose parents the clone lacks, the list would have gaps.
		if shallow && len(commitAndParents) == 1 {
			return commits, len(r.Parents(ctx, commitAndParents[0])) > 0
		}
	}
	return commits, false
}
