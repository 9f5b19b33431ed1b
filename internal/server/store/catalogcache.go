package store

import (
	"context"
	"slices"
	"sync"

	"sickbay/internal/core/result"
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
	c.cases = append(c.cases, Case{Case: w, ID: id, First: number, Twin: number, lost: lost})
	if lost {
		return // no upload may be given its number
	}
	c.byID[id] = append(c.byID[id], number)
	same := c.byID[id]
	inProject := slices.IndexFunc(same, func(n int) bool { return c.cases[n].Project == w.Project })
	c.cases[number].First = same[0]
	c.cases[number].Twin = same[inProject]
}

// catalogs are the copies in memory.
type catalogs struct {
	sync.Mutex
	bySuite map[string]*catalog
}

// Past this weight, which is some 150 MB, other suites' catalogs are forgotten.
const cachedCases, suiteWeight = 300_000, 100

func (all *catalogs) of(suite string) *catalog {
	all.Lock()
	defer all.Unlock()
	if all.bySuite[suite] == nil {
		weight := 0
		for name, c := range all.bySuite {
			weight += suiteWeight + len(c.view().Cases)
			if weight > cachedCases {
				delete(all.bySuite, name)
			}
		}
		if all.bySuite == nil {
			all.bySuite = map[string]*catalog{}
		}
		all.bySuite[suite] = newCatalog()
	}
	return all.bySuite[suite]
}

// forget drops a suite's copy, unless another caller has replaced it already.
func (all *catalogs) forget(suite string, stale *catalog) {
	all.Lock()
	defer all.Unlock()
	if all.bySuite[suite] == stale {
		delete(all.bySuite, suite)
	}
}

// Catalog returns a suite's cases. It has those of every part that was read before the call.
func (s *Store) Catalog(ctx context.Context, suite string) (Catalog, error) {
	for {
		cached := s.catalogs.of(suite)
		known := cached.view().last
		rows, found, err := s.rowsAfter(ctx, suite, known)
		if err != nil {
			return newCatalog().view(), err
		}
		if !found {
			s.catalogs.forget(suite, cached)
			continue
		}
		if cached.grow(known, rows) {
			current := cached.view()
			return current, checkSameHistory(ctx, suite, current)
		}
	}
}

// catalogUpTo returns a catalog that has the row with a stamp. That is nearly always where the copy
// in memory ends, and then it takes no query.
func (s *Store) catalogUpTo(ctx context.Context, suite, stamp string) (Catalog, error) {
	if cached := s.catalogs.of(suite).view(); cached.last.stamp == stamp {
		return cached, checkSameHistory(ctx, suite, cached)
	}
	current, err := s.Catalog(ctx, suite)
	if err == nil && !current.index.hasStamp(stamp) {
		return current, errRestored
	}
	return current, err
}
