package store

import (
	"context"
	"slices"
	"sync"

	"sickbay/internal/result"
	"sickbay/internal/wire"
)

// MaxCases is the most cases that a suite can have.
const MaxCases = 2_000_000

// A Case is one of a suite's, with what follows from it.
type Case struct {
	wire.Case
	ID string
	// First is the number of the first case of the same test, and Twin that of the first in the same project too.
	First, Twin int
}

// Named returns the ID and name of the case's test.
func (c *Case) Named() wire.Named {
	return wire.Named{ID: c.ID, Name: c.Test().Name(), Scope: c.Scope}
}

// A Catalog is a suite's cases at some moment, by number. It must not be changed.
type Catalog struct {
	Cases []Case
	index *catalog
}

// Of returns the numbers of a test's cases, oldest first.
func (c Catalog) Of(id string) []int {
	c.index.RLock()
	defer c.index.RUnlock()
	numbers := c.index.byID[id]
	n, _ := slices.BinarySearch(numbers, len(c.Cases))
	return numbers[:n:n]
}

// Latest returns the newest case of a test, or nil.
func (c Catalog) Latest(id string) *Case {
	if numbers := c.Of(id); len(numbers) > 0 {
		return &c.Cases[numbers[len(numbers)-1]]
	}
	return nil
}

// In returns the first case of a test in a project, or nil.
func (c Catalog) In(id, project string) *Case {
	for _, n := range c.Of(id) {
		if c.Cases[n].Project == project {
			return &c.Cases[n]
		}
	}
	return nil
}

// LastSeen returns a result, of no particular outcome, for each test in each project, as it was last seen.
func (c Catalog) LastSeen() (known []*result.Result) {
	positions := make([]int, len(c.Cases))
	for n := range c.Cases {
		seen := &c.Cases[n]
		if seen.Twin == n {
			positions[n], known = len(known), append(known, nil)
		}
		known[positions[seen.Twin]] = seen.With(result.Passed)
	}
	return known
}

// A catalog only ever grows, so a copy in memory is never wrong, and one query brings it up to date.
type catalog struct {
	sync.RWMutex
	cases []Case
	byID  map[string][]int
}

func (c *catalog) view() Catalog {
	c.RLock()
	defer c.RUnlock()
	return Catalog{slices.Clip(c.cases), c}
}

// grow takes in a row, unless another caller has.
func (c *catalog) grow(first int, cases []wire.Case) {
	c.Lock()
	defer c.Unlock()
	if first != len(c.cases) {
		return
	}
	c.cases = slices.Grow(c.cases, len(cases))
	for _, w := range cases {
		n, id := len(c.cases), w.Test().ID()
		c.cases, c.byID[id] = append(c.cases, Case{Case: w, ID: id}), append(c.byID[id], n)
		same := c.byID[id]
		c.cases[n].First = same[0]
		c.cases[n].Twin = same[slices.IndexFunc(same, func(i int) bool { return c.cases[i].Project == w.Project })]
	}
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
			if weight += suiteWeight + len(c.view().Cases); weight > cachedCases {
				delete(all.bySuite, name)
			}
		}
		if all.bySuite == nil {
			all.bySuite = map[string]*catalog{}
		}
		all.bySuite[suite] = &catalog{byID: map[string][]int{}}
	}
	return all.bySuite[suite]
}

// Catalog returns a suite's cases. It has those of every part that was read before the call.
func (s *Store) Catalog(ctx context.Context, suite string) (Catalog, error) {
	c := s.catalogs.of(suite)
	var first int
	var data []byte
	err := s.each(ctx, "SELECT first, data FROM catalog WHERE suite = $1 AND first >= $2 ORDER BY first",
		[]any{suite, len(c.view().Cases)}, []any{&first, &data}, func() error {
			var cases []wire.Case
			err := unpack(data, &cases)
			if err == nil {
				c.grow(first, cases)
			}
			return err
		})
	return c.view(), err
}

// number returns the number of each result's case, and stores those that are new.
// Where two uploads add cases at once, the row's key lets one win, and the other looks again.
func (s *Store) number(ctx context.Context, suite string, results []wire.Result) ([]int, error) {
	ids := make([]string, len(results))
	for i := range results {
		ids[i] = results[i].Test().ID()
	}
	for {
		c, err := s.Catalog(ctx, suite)
		if err != nil {
			return nil, err
		}
		numbers, fresh := c.number(results, ids)
		if len(fresh) == 0 {
			return numbers, nil
		}
		if len(c.Cases)+len(fresh) > MaxCases {
			return nil, wire.Invalid("the suite would have more than %d tests; if their names change from run to run, make them stable", MaxCases)
		}
		added, err := s.addCases(ctx, suite, len(c.Cases), fresh)
		if added || err != nil {
			return numbers, err
		}
	}
}

// number gives cases that c lacks the numbers that follow its own.
func (c Catalog) number(results []wire.Result, ids []string) (numbers []int, fresh []wire.Case) {
	numbers, freshByID := make([]int, len(results)), map[string][]int{}
	for i, id := range ids {
		w := &results[i].Case
		same := func(n int) bool {
			if n < len(c.Cases) {
				return sameCase(w, &c.Cases[n].Case)
			}
			return sameCase(w, &fresh[n-len(c.Cases)])
		}
		known := append(c.Of(id), freshByID[id]...)
		if at := slices.IndexFunc(known, same); at >= 0 {
			numbers[i] = known[at]
			continue
		}
		numbers[i] = len(c.Cases) + len(fresh)
		fresh, freshByID[id] = append(fresh, *w), append(freshByID[id], numbers[i])
	}
	return numbers, fresh
}

// sameCase compares two cases of one test.
func sameCase(a, b *wire.Case) bool {
	return a.Project == b.Project && a.File == b.File && a.Style == b.Style && slices.Equal(a.Tags, b.Tags)
}

func (s *Store) addCases(ctx context.Context, suite string, first int, cases []wire.Case) (added bool, _ error) {
	data, err := pack(cases)
	if err != nil {
		return false, err
	}
	err = s.Write(ctx, func(w Writer) (err error) {
		added, err = w.exec(ctx, "INSERT INTO catalog (suite, first, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", suite, first, data)
		return err
	})
	return added, err
}
