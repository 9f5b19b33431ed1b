package store

import (
	"cmp"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
)

// MaxCases is the most cases that a suite can have at one time.
const MaxCases = 2_000_000

// A Case is an entry of a suite's catalog: a test as some run recorded it, with its links to the test's other cases.
type Case struct {
	result.Case
	// ID is the present ID of the case's test. RecordedID is the ID of the name in the case, which differs after a rename.
	ID, RecordedID string

	// FirstOfTest is the number of the first case of the same test, under any of its names.
	// FirstInProject is that of the first one in the same project too. A test's history is added up by these.
	FirstOfTest, FirstInProject int
	// FirstAsRecorded is the number of the first case with the same name and project.
	// Rules and verdicts go by it, since a job knows a test only by the name that it ran under.
	FirstAsRecorded int

	// renamedTo is the test's present name, if the case has a former one.
	renamedTo *model.Named
	// lost marks a case whose name the database no longer has. See lost.go.
	lost bool
}

// Named returns the present ID and name of the case's test.
func (c *Case) Named() model.Named {
	if c.renamedTo != nil {
		return *c.renamedTo
	}
	return model.Named{ID: c.ID, Name: c.Test().Lasting().Name(), Scope: c.Scope}
}

// PresentScope returns the scope that the case's test has now.
func (c *Case) PresentScope() string {
	if c.renamedTo != nil {
		return c.renamedTo.Scope
	}
	return c.Scope
}

// HasFormerName reports whether the case's test has been renamed since.
func (c *Case) HasFormerName() bool { return c.renamedTo != nil }

// IsLost reports whether the case only holds the place of one whose name a restore took away.
func (c *Case) IsLost() bool { return c.lost }

// A Catalog is a suite's cases at some moment. It must not be changed.
type Catalog struct {
	// Cases are by number. The spans of parts refer to them so.
	Cases   []Case
	Renames model.Renames

	// source is the copy in memory that this is a view of. That may have grown since.
	source *catalogCopy
	// last is the row that holds the last of the cases.
	last rowMark
	// anyLost saves looking for lost cases where there are none.
	anyLost bool
}

// PresentID returns the ID that a test has now, given one from before a rename or one that an earlier release gave it.
func (c Catalog) PresentID(id string) string {
	c.source.RLock()
	defer c.source.RUnlock()
	return c.Renames.PresentID(cmp.Or(c.source.lastingIDs[id], id))
}

// LiteralIDsOf returns the IDs under which an earlier release may have stored something of a test with a generated name.
func (c Catalog) LiteralIDsOf(id string) (ids []string) {
	for _, n := range c.NumbersOf(id) {
		if literalIDs := c.Cases[n].Test().LiteralIDs(); literalIDs != nil {
			ids = append(ids, literalIDs[0])
		}
	}
	return ids
}

// ByPresentID returns the labels of some tests under the IDs that those have now.
func (c Catalog) ByPresentID(labels map[string][]string) map[string][]string {
	present := make(map[string][]string, len(labels))
	for id, own := range labels {
		id = c.PresentID(id)
		present[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(present[id], own))))
	}
	return present
}

// NumbersOf returns the numbers of all of a test's cases, oldest first. The ID may be a former one.
func (c Catalog) NumbersOf(id string) []int {
	c.source.RLock()
	defer c.source.RUnlock()

	numbers := c.source.byID[c.Renames.PresentID(cmp.Or(c.source.lastingIDs[id], id))]
	inView, _ := slices.BinarySearch(numbers, len(c.Cases))
	return numbers[:inView:inView]
}

// Latest returns the newest case of a test, or nil.
func (c Catalog) Latest(id string) *Case {
	numbers := c.NumbersOf(id)
	if len(numbers) == 0 {
		return nil
	}
	return &c.Cases[numbers[len(numbers)-1]]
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
