package store

import (
	"context"
	"slices"
	"sync"

	"sickbay/internal/core/result"

	"github.com/maypok86/otter/v2"
)

// A catalog only grows, unless its database is restored or fails over to a copy that lags. Then it shrinks, and
// its numbers are given to other cases. So each row has a random stamp, and is added only while the row before
// it is there. A database that has a row thus has all the earlier rows too, and one stamp vouches for a whole copy.

// A rowMark identifies a row of the table catalog. The zero value stands for the start of an empty catalog.
type rowMark struct {
	first int
	stamp string
}

func (m rowMark) exists() bool { return m.stamp != "" }

// A catalogRow has the cases that came together.
type catalogRow struct {
	rowMark
	cases []result.Case
}

// hasRow reports whether a suite's catalog still has a row.
func (r Reader) hasRow(ctx context.Context, suite string, row rowMark) (bool, error) {
	if !row.exists() {
		return true, nil
	}
	stamps, err := column[string](ctx, r, "SELECT stamp FROM catalog WHERE suite = $1 AND first = $2", suite, row.first)
	return slices.Contains(stamps, row.stamp), err
}

// rowsAfter returns the rows that follow a known one, and reports whether the database still has that one.
func (r Reader) rowsAfter(ctx context.Context, suite string, known rowMark) (rows []catalogRow, found bool, _ error) {
	const query = `
		SELECT first, stamp, CASE WHEN first > $2 THEN data END
		FROM catalog WHERE suite = $1 AND first >= $2 ORDER BY first`
	from := known.first
	if !known.exists() {
		from = -1
		found = true
	}
	var mark rowMark
	var data []byte
	err := r.each(ctx, query, []any{suite, from}, []any{&mark.first, &mark.stamp, &data}, func() error {
		if mark.first == from {
			found = mark == known
			return nil
		}
		rows = append(rows, catalogRow{rowMark: mark})
		return unpack(data, &rows[len(rows)-1].cases)
	})
	return rows, found, err
}

// A catalog is a copy in memory. It only grows: one that the database no longer agrees with is replaced.
type catalog struct {
	sync.RWMutex
	cases   []Case
	byID    map[string][]int
	stamps  map[string]bool
	last    rowMark
	anyLost bool
}

func newCatalog() *catalog {
	return &catalog{byID: map[string][]int{}, stamps: map[string]bool{}}
}

func (c *catalog) view() Catalog {
	c.RLock()
	defer c.RUnlock()
	return Catalog{Cases: slices.Clip(c.cases), index: c, last: c.last, anyLost: c.anyLost}
}

// hasStamp reports whether the copy has taken in a row. Every copy has the empty stamp of an empty catalog.
func (c *catalog) hasStamp(stamp string) bool {
	c.RLock()
	defer c.RUnlock()
	return stamp == "" || c.stamps[stamp]
}

// grow takes in the rows that follow a known one, and reports whether the copy now has them all.
// It may not if another caller has grown it meanwhile.
func (c *catalog) grow(known rowMark, rows []catalogRow) bool {
	if len(rows) == 0 {
		return true
	}
	c.Lock()
	defer c.Unlock()
	last := rows[len(rows)-1].rowMark
	if c.last != known {
		return c.stamps[last.stamp]
	}
	cases := arrange(len(c.cases), rows)
	c.cases = slices.Grow(c.cases, len(cases))
	for _, w := range cases {
		c.add(w)
	}
	for _, row := range rows {
		c.stamps[row.stamp] = true
	}
	c.last = last
	return true
}

func (c *catalog) add(w result.Case) {
	number := len(c.cases)
	lost := isLost(w)
	if lost {
		w = standIn(number)
		c.anyLost = true
	}
	id := w.Test().ID()
	c.cases = append(c.cases, Case{Case: w, ID: id, FirstOfTest: number, FirstInProject: number, lost: lost})
	if lost {
		return // no upload may be given its number
	}
	c.byID[id] = append(c.byID[id], number)
	same := c.byID[id]
	inProject := slices.IndexFunc(same, func(n int) bool { return c.cases[n].Project == w.Project })
	c.cases[number].FirstOfTest = same[0]
	c.cases[number].FirstInProject = same[inProject]
}

// cachedCases bounds the catalogs in memory, to some 150 MB. Each also counts for suiteWeight cases.
const (
	cachedCases = 300_000
	suiteWeight = 100
)

// A catalogCache has the copies in memory, by suite.
type catalogCache struct {
	bySuite lazyCache[*catalog]
}

func newCatalogCache(capacity int) catalogCache {
	weight := func(_ string, c *catalog) int { return suiteWeight + len(c.view().Cases) }
	return catalogCache{bySuite: newLazyCache(capacity, weight)}
}

// of returns a suite's copy, which is empty if there was none.
func (c catalogCache) of(suite string) *catalog {
	if cached, known := c.bySuite().GetIfPresent(suite); known {
		return cached
	}
	cached, _ := c.bySuite().SetIfAbsent(suite, newCatalog())
	return cached
}

// keep stores a copy that has grown, so that the cache weighs it again.
func (c catalogCache) keep(suite string, grown *catalog) {
	c.bySuite().Set(suite, grown)
}

// forget drops a suite's copy, unless another caller has replaced it already.
func (c catalogCache) forget(suite string, stale *catalog) {
	c.bySuite().ComputeIfPresent(suite, func(cached *catalog) (*catalog, otter.ComputeOp) {
		if cached == stale {
			return nil, otter.InvalidateOp
		}
		return cached, otter.CancelOp
	})
}

// Catalog returns a suite's cases. It has those of every part that was read before the call.
func (s *Store) Catalog(ctx context.Context, suite string) (Catalog, error) {
	for {
		cached := s.caches.catalogs.of(suite)
		known := cached.view().last
		rows, found, err := s.rowsAfter(ctx, suite, known)
		if err != nil {
			return newCatalog().view(), err
		}
		if !found {
			s.caches.catalogs.forget(suite, cached)
			continue
		}
		if cached.grow(known, rows) {
			if len(rows) > 0 {
				s.caches.catalogs.keep(suite, cached)
			}
			current := cached.view()
			return current, checkSameHistory(ctx, suite, current)
		}
	}
}

// catalogUpTo returns a catalog that has the row with a stamp. That is nearly always where the copy
// in memory ends, and then it takes no query.
func (s *Store) catalogUpTo(ctx context.Context, suite, stamp string) (Catalog, error) {
	if cached := s.caches.catalogs.of(suite).view(); cached.last.stamp == stamp {
		return cached, checkSameHistory(ctx, suite, cached)
	}
	current, err := s.Catalog(ctx, suite)
	if err == nil && !current.index.hasStamp(stamp) {
		return current, errRestored
	}
	return current, err
}
