package store

import (
	"context"
	"sync"

	"sickbay/internal/core/refusal"
)

var errRestored = refusal.Unavailable(
	"the database was restored while this request was under way; try again")

// seenStamps has, by suite, the last stamp of the catalog that one piece of work has seen.
type seenStamps struct {
	sync.Mutex
	bySuite map[string]string
}

type seenStampsKey struct{}

// InOneHistory returns a context for one request or chore. Such work makes many queries, and carries the numbers
// of cases from one to the next. If the database is restored between two of them, the later one fails.
func InOneHistory(ctx context.Context) context.Context {
	return context.WithValue(ctx, seenStampsKey{}, &seenStamps{bySuite: map[string]string{}})
}

// checkSameHistory fails if a catalog does not continue the one that the work of ctx saw last.
func checkSameHistory(ctx context.Context, suite string, c Catalog) error {
	seen, watched := ctx.Value(seenStampsKey{}).(*seenStamps)
	if !watched {
		return nil
	}
	seen.Lock()
	defer seen.Unlock()
	if !c.index.hasStamp(seen.bySuite[suite]) {
		return errRestored
	}
	seen.bySuite[suite] = c.last.stamp
	return nil
}
