package source

import (
	"context"
	"strings"

	"sickbay/internal/core/result"
)

// A Drift is how a test's files in the working tree compare with those of a commit.
type Drift uint8

const (
	// Incomparable is for files or a commit that cannot be had.
	Incomparable Drift = iota
	// Same means that none of the files has changed, but for the ends of its lines.
	Same
	// Changed means that at least one of the files has changed.
	Changed
)

// Compare compares a test's files with those of a commit, which it fetches if a shallow clone lacks it.
func (t *Tree) Compare(ctx context.Context, r *result.Result, commit string) Drift {
	files := t.Files(ctx, r)
	if len(files) == 0 || !t.canRead(ctx, commit) {
		return Incomparable
	}

	for _, file := range files {
		// Git may have converted the ends of lines when it checked the file out.
		then := strings.ReplaceAll(t.text(ctx, commit, file), "\r", "")
		now := strings.ReplaceAll(t.text(ctx, workingTree, file), "\r", "")
		if then != now {
			return Changed
		}
	}
	return Same
}
