package store

import (
	"iter"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
)

// MaxCases is the most cases that a suite can have.
const MaxCases = 2_000_000

// A Case is one of a suite's, with what follows from it.
type Case struct {
	result.Case
	ID string
	// FirstOfTest is the number of the first case of the same test, and Twin that of the first in the same project too.
	FirstOfTest, FirstInProject int
	// lost marks a case whose name the database no longer has. See lost.go.
	lost bool
}

// Named returns the ID and name of the case's test.
func (c *Case) Named() model.Named {
	return model.Named{ID: c.ID, Name: c.Test().Name(), Scope: c.Scope}
}

// A Catalog is a suite's cases at some moment, by number. It must not be changed.
type Catalog struct {
	Cases []Case
	index *catalog
	// last is the row that holds the last of the cases.
	last rowMark
	// anyLost saves looking for lost cases where there are none.
	anyLost bool
}

// NumbersOf returns the numbers of a test's cases, oldest first.
func (c Catalog) NumbersOf(id string) []int {
	c.index.RLock()
	defer c.index.RUnlock()
	numbers := c.index.byID[id]
	n, _ := slices.BinarySearch(numbers, len(c.Cases))
	return numbers[:n:n]
}

// Latest returns the newest case of a test, or nil.
func (c Catalog) Latest(id string) *Case {
	if numbers := c.NumbersOf(id); len(numbers) > 0 {
		return &c.Cases[numbers[len(numbers)-1]]
	}
	return nil
}

// FirstIn returns the first case of a test in a project, or nil.
func (c Catalog) FirstIn(id, project string) *Case {
	for _, n := range c.NumbersOf(id) {
		if c.Cases[n].Project == project {
			return &c.Cases[n]
		}
	}
	return nil
}

// Firsts yields the first case of each test in each project.
func (c Catalog) Firsts() iter.Seq[*Case] {
	return func(yield func(*Case) bool) {
		for n := range c.Cases {
			first := &c.Cases[n]
			if first.FirstInProject == n && !first.lost && !yield(first) {
				return
			}
		}
	}
}
