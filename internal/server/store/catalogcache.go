package store

import (
	"context"
	"slices"
	"sync"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
)

// A catalogCopy is a suite's catalog in memory. It only grows: one that the database no longer agrees with is replaced.
type catalogCopy struct {
	sync.RWMutex
	cases []Case
	// byID has the numbers of each test's cases, by its present ID.
	byID map[string][]int
	// lastingIDs has the ID of each case with a generated name, by the ID that an earlier release gave that name.
	lastingIDs map[string]string
	// renames are read with the first rows. A change to them gives every row a new stamp.
	renames model.Renames
	// stamps are those of all rows that the copy has taken in.
	stamps  map[string]bool
	last    rowMark
	anyLost bool
}

func newCatalogCopy() *catalogCopy {
	return &catalogCopy{byID: map[string][]int{}, lastingIDs: map[string]string{}, stamps: map[string]bool{}}
}

// view returns the cases that the copy has now.
func (c *catalogCopy) view() Catalog {
	c.RLock()
	defer c.RUnlock()
	return Catalog{Cases: slices.Clip(c.cases), Renames: c.renames, source: c, last: c.last, anyLost: c.anyLost}
}

// hasStamp reports whether the copy has taken in a row. Every copy has the empty stamp of an empty catalog.
func (c *catalogCopy) hasStamp(stamp string) bool {
	c.RLock()
	defer c.RUnlock()
	return stamp == "" || c.stamps[stamp]
}

// grow takes in the rows that follow a known one, and reports whether the copy now has them all.
// It may not if another caller has grown it meanwhile. The renames count only for a copy that is empty.
func (c *catalogCopy) grow(known rowMark, rows []catalogRow, renames model.Renames) bool {
	c.Lock()
	defer c.Unlock()

	last := rows[len(rows)-1].rowMark
	if c.last != known {
		return c.stamps[last.stamp]
	}
	if !known.exists() {
		c.renames = renames
	}

	cases := arrange(len(c.cases), rows)
	c.cases = slices.Grow(c.cases, len(cases))
	for _, recorded := range cases {
		c.add(recorded)
	}
	for _, row := range rows {
		c.stamps[row.stamp] = true
	}
	c.last = last
	return true
}

// add gives a case the next number, and links it to the earlier cases of its test.
func (c *catalogCopy) add(recorded result.Case) {
	number := len(c.cases)
	added := Case{Case: recorded, FirstOfTest: number, FirstInProject: number, FirstAsRecorded: number}
	if isLost(recorded) {
		added.Case = standIn(number)
		added.lost = true
	}
	added.RecordedID = added.Test().ID()
	added.ID = added.RecordedID

	if added.lost {
		// It stays out of byID, so that no upload is given its number.
		c.anyLost = true
		c.cases = append(c.cases, added)
		return
	}

	if literalIDs := added.Test().LiteralIDs(); literalIDs != nil {
		c.lastingIDs[literalIDs[0]] = added.RecordedID
	}
	if present, renamed := c.renames[added.RecordedID]; renamed {
		added.ID = present.ID
		added.renamedTo = new(present)
	}
	for _, n := range c.byID[added.ID] {
		earlier := &c.cases[n]
		added.FirstOfTest = earlier.FirstOfTest
		if earlier.Project != added.Project {
			continue
		}
		added.FirstInProject = earlier.FirstInProject
		if earlier.RecordedID == added.RecordedID {
			added.FirstAsRecorded = n
			break
		}
	}
	c.cases = append(c.cases, added)
	c.byID[added.ID] = append(c.byID[added.ID], number)
}

// cachedCases bounds the catalogs in memory, to some 150 MB. Each also counts for suiteWeight cases.
const (
	cachedCases = 300_000
	suiteWeight = 100
)

// A catalogCache has the copies in memory, by suite.
type catalogCache struct {
	bySuite lazyCache[*catalogCopy]
}

func newCatalogCache(capacity int) catalogCache {
	weight := func(_ string, c *catalogCopy) int { return suiteWeight + len(c.view().Cases) }
	return catalogCache{bySuite: newLazyCache(capacity, weight)}
}

// of returns a suite's copy, which is empty if there was none.
func (c catalogCache) of(suite string) *catalogCopy {
	if cached, known := c.bySuite.get(suite); known {
		return cached
	}
	return c.bySuite().SetIfAbsent(suite, newCatalogCopy()).(*catalogCopy)
}

// keep stores a copy that has grown, so that the cache weighs it again.
func (c catalogCache) keep(suite string, grown *catalogCopy) {
	c.bySuite().Set(suite, grown)
}

// forget drops a suite's copy, unless another caller has replaced it already.
func (c catalogCache) forget(suite string, stale *catalogCopy) {
	c.bySuite().DeleteIfSame(suite, stale)
}

// Catalog returns a suite's cases. It has those of every part that was read before the call.
func (r Reader) Catalog(ctx context.Context, suite string) (Catalog, error) {
	for {
		cached := r.caches.catalogs.of(suite)
		upToDate, err := r.catchUp(ctx, suite, cached)
		if err != nil {
			return newCatalogCopy().view(), err
		}
		if upToDate {
			current := cached.view()
			return current, checkSameHistory(ctx, suite, current)
		}
	}
}

// catchUp gives a copy the rows that it lacks. It reports false if the caller must start again: because the
// database no longer agrees with the copy, which is then forgotten, or because another caller grew it first.
func (r Reader) catchUp(ctx context.Context, suite string, cached *catalogCopy) (bool, error) {
	known := cached.view().last
	rows, found, err := r.rowsAfter(ctx, suite, known)
	if err != nil {
		return false, err
	}
	if !found {
		r.caches.catalogs.forget(suite, cached)
		return false, nil
	}
	if len(rows) == 0 {
		return true, nil
	}

	// The renames are read after the rows. If they change in between, the rows' stamps are stale and the copy is
	// replaced at its next use. In the other order, stale renames would stay.
	var renames model.Renames
	if !known.exists() {
		if renames, err = r.Renames(ctx, suite); err != nil {
			return false, err
		}
	}
	if !cached.grow(known, rows, renames) {
		return false, nil
	}
	r.caches.catalogs.keep(suite, cached)
	return true, nil
}

// catalogUpTo returns a catalog that has the row with a stamp. That is nearly always where the copy
// in memory ends, and then it takes no query.
func (r Reader) catalogUpTo(ctx context.Context, suite, stamp string) (Catalog, error) {
	if cached := r.caches.catalogs.of(suite).view(); cached.last.stamp == stamp {
		return cached, checkSameHistory(ctx, suite, cached)
	}

	current, err := r.Catalog(ctx, suite)
	if err != nil {
		return current, err
	}
	if !current.source.hasStamp(stamp) {
		return current, errCatalogReplaced
	}
	return current, nil
}
