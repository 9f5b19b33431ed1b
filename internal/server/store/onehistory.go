package store

import (
	"context"
	"errors"
	"sync"

	"sickbay/internal/core/refusal"
)

// errCatalogReplaced is for work whose numbers of cases no longer hold.
var errCatalogReplaced = refusal.Unavailable(
	"the database was restored, or the suite's tests were renumbered, while this request was under way; try again")

// seenStamps has, by suite, the last stamp of the catalog that one piece of work has seen.
type seenStamps struct {
	sync.Mutex
	bySuite map[string]string
}

type seenStampsKey struct{}

// InOneHistory returns a context for one request or chore. Such work makes many queries, and carries the numbers
// of cases from one to the next. If the catalog is replaced between two of them, the later one fails.
func InOneHistory(ctx context.Context) context.Context {
	return context.WithValue(ctx, seenStampsKey{}, &seenStamps{bySuite: map[string]string{}})
}

// watched returns a context that is in one history: ctx itself, if that is already.
func watched(ctx context.Context) context.Context {
	if ctx.Value(seenStampsKey{}) != nil {
		return ctx
	}
	return InOneHistory(ctx)
}

// UntilConsistent does some work in one history, and starts it again if the catalog is replaced under it.
// The work must be safe to repeat, and no number of a case may go into it or come out of it.
func UntilConsistent(ctx context.Context, work func(context.Context) error) (err error) {
	const mostTries = 5
	for range mostTries {
		err = work(InOneHistory(ctx))
		if !errors.Is(err, errCatalogReplaced) {
			break
		}
	}
	return err
}

// checkSameHistory fails if a catalog does not continue the one that the work of ctx saw last.
func checkSameHistory(ctx context.Context, suite string, c Catalog) error {
	seen, isWatched := ctx.Value(seenStampsKey{}).(*seenStamps)
	if !isWatched {
		return nil
	}

	seen.Lock()
	defer seen.Unlock()
	if !c.source.hasStamp(seen.bySuite[suite]) {
		return errCatalogReplaced
	}
	seen.bySuite[suite] = c.last.stamp
	return nil
}
