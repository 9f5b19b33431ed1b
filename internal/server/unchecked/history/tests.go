package history

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/store"
)

// A TestIndex says what each of a suite's tests is now.
//
// Anyone who may upload can add a case of a test with other tags or another file. So the trusted runs of
// the default branch decide. For a test that they do not have, no case is better than another, and one
// that is protected prevails.
type TestIndex struct {
	reader  Reader
	suite   model.Suite
	catalog store.Catalog
	// chosen has the case that stands for a name in a project, by FirstAsRecorded, where its cases differ.
	chosen map[int]*store.Case
}

// Tests reads the index of a suite's tests. The caller's own protection, which may be nil, counts beside the suite's.
func (r Reader) Tests(ctx context.Context, name string, own *rule.Protection) (TestIndex, error) {
	catalog, err := r.store.Catalog(ctx, name)
	if err != nil {
		return TestIndex{}, err
	}
	suite, _, err := r.store.Suite(ctx, name)
	if err != nil {
		return TestIndex{}, err
	}
	index := TestIndex{reader: r, suite: suite, catalog: catalog, chosen: map[int]*store.Case{}}

	changed := changedTests(catalog)
	if len(changed) == 0 {
		return index, nil
	}
	onTrunk, err := r.casesOnTrunk(ctx, suite, catalog, changed)
	if err != nil {
		return TestIndex{}, err
	}
	protections := strictestFirst(suite.Protection, own)
	for _, numbers := range changed {
		for _, n := range numbers {
			if catalog.Cases[n].FirstAsRecorded == n {
				index.chosen[n] = chooseCase(catalog, onTrunk.candidates(n, numbers), protections)
			}
		}
	}
	return index, nil
}

// Renames returns the former IDs of the suite's tests, which must not be changed.
func (x TestIndex) Renames() model.Renames { return x.catalog.Renames }

// Results returns a passed result for each name in each project, for rules to be matched against as the gate would.
// Former names are among them, since other branches may still run those.
func (x TestIndex) Results() []*result.Result {
	all := make([]*result.Result, 0, len(x.catalog.Cases))
	for n := range x.catalog.Cases {
		if first := &x.catalog.Cases[n]; first.FirstAsRecorded == n && !first.IsLost() {
			all = append(all, new(x.current(first)).With(result.Passed))
		}
	}
	return all
}

// ResultsOf returns a passed result for one test in each of its projects, under its present name.
func (x TestIndex) ResultsOf(id string) (own []*result.Result) {
	for _, c := range x.casesOf(x.catalog.NumbersOf(id)) {
		own = append(own, c.With(result.Passed))
	}
	return own
}

// casesOf takes the numbers of all of a test's cases, and returns what it is now in each project.
func (x TestIndex) casesOf(numbers []int) (cases []result.Case) {
	for _, n := range numbers {
		if first := &x.catalog.Cases[n]; first.FirstAsRecorded == n && !first.HasFormerName() {
			cases = append(cases, x.current(first))
		}
	}
	if len(cases) == 0 && len(numbers) > 0 { // An import has brought only its former name so far.
		return []result.Case{x.catalog.Cases[numbers[0]].Case}
	}
	return cases
}

// current returns what a name is now in a project, given its first case there.
func (x TestIndex) current(first *store.Case) result.Case {
	chosen, differs := x.chosen[first.FirstAsRecorded]
	if !differs {
		return first.Case
	}
	current := chosen.Case
	current.Project = first.Project
	return current
}

// Firsts returns the first case of each test, in the order in which the tests were first seen.
func (x TestIndex) Firsts() []*store.Case {
	firsts := make([]*store.Case, 0, len(x.catalog.Cases))
	for n := range x.catalog.Cases {
		if c := &x.catalog.Cases[n]; c.FirstOfTest == n && !c.IsLost() {
			firsts = append(firsts, c)
		}
	}
	return firsts
}

// ByID returns the tests that have some IDs, present or former. It leaves out an ID that has no case of its own.
func (x TestIndex) ByID(ctx context.Context, ids []string) ([]model.Test, error) {
	tests := make([]model.Test, 0, len(ids))
	numbers := make([][]int, 0, len(ids))
	for _, id := range ids {
		own := x.catalog.NumbersOf(id)
		if len(own) > 0 {
			tests = append(tests, model.Test{Named: x.catalog.Cases[own[0]].Named(), Cases: x.casesOf(own)})
			numbers = append(numbers, own)
		}
	}
	return tests, x.complete(ctx, tests, numbers)
}

// Resolve returns the test that an ID or a name means. It returns several if the name is ambiguous.
func (x TestIndex) Resolve(ctx context.Context, text string) ([]model.Test, error) {
	if len(x.catalog.NumbersOf(text)) > 0 { // This saves working out the ID of every test.
		return x.ByID(ctx, []string{text})
	}

	fits := x.Fits(text)
	tests := make([]model.Test, len(fits))
	numbers := make([][]int, len(fits))
	for i, fit := range fits {
		tests[i].Named = model.NamedOf(fit.Test)
		for _, r := range fit.OwnResults() {
			tests[i].Cases = append(tests[i].Cases, result.NewCase(r))
		}
		for _, member := range fit.Members {
			numbers[i] = append(numbers[i], x.catalog.NumbersOf(member.ID())...)
		}
	}
	if err := x.complete(ctx, tests, numbers); err != nil {
		return nil, err
	}

	byID := map[string]model.Test{}
	for i, test := range tests {
		fits[i].Retired = test.Retired
		byID[test.ID] = test
	}
	var likeliest []model.Test
	for _, fit := range rule.Likeliest(fits) {
		likeliest = append(likeliest, byID[fit.ID()])
	}
	return likeliest, nil
}

// Fits returns all the tests that an ID or a name fits, whether they are retired or not.
func (x TestIndex) Fits(text string) []rule.NameFit {
	return rule.ResolveRenamed(rule.Selector{Test: text}, x.Results(), x.catalog.Renames.PresentID)
}

// complete gives some tests their former IDs and their standing on the trunk. It takes the numbers of each one's cases.
func (x TestIndex) complete(ctx context.Context, tests []model.Test, numbers [][]int) error {
	lives, err := x.reader.livesOf(ctx, x.suite, numbers)
	if err != nil {
		return err
	}
	formerIDs := x.catalog.Renames.FormerIDs()
	for i := range tests {
		tests[i].FormerIDs = formerIDs[tests[i].ID]
		tests[i].LastOnTrunk = lives[i].lastOnTrunk
		tests[i].Retired = lives[i].retired()
	}
	return nil
}

// changedTests returns the numbers of all cases of each name whose cases differ in more than their projects.
func changedTests(catalog store.Catalog) (changed [][]int) {
	listed := map[string]bool{}
	for n := range catalog.Cases {
		c := &catalog.Cases[n]
		if c.FirstOfTest == n || listed[c.RecordedID] {
			continue
		}
		first := &catalog.Cases[c.FirstOfTest]
		hasSameName := c.RecordedID == first.RecordedID && c.Style == first.Style
		if hasSameName && c.File == first.File && slices.Equal(c.Tags, first.Tags) {
			continue
		}

		listed[c.RecordedID] = true
		hasOtherName := func(other int) bool { return catalog.Cases[other].RecordedID != c.RecordedID }
		if numbers := slices.DeleteFunc(slices.Clone(catalog.NumbersOf(c.ID)), hasOtherName); len(numbers) > 1 {
			changed = append(changed, numbers)
		}
	}
	return changed
}

// strictestFirst orders protections by how long they let a rule last. It leaves out those that protect nothing.
func strictestFirst(protections ...*rule.Protection) []*rule.Protection {
	protections = slices.DeleteFunc(protections, func(p *rule.Protection) bool { return p == nil || p.Days == 0 })
	slices.SortFunc(protections, func(a, b *rule.Protection) int { return a.Days - b.Days })
	return protections
}

// chooseCase returns the first of some cases that is protected, or else the first.
func chooseCase(catalog store.Catalog, candidates []int, protections []*rule.Protection) *store.Case {
	if len(candidates) > 1 {
		for _, protection := range protections {
			for _, n := range candidates {
				if protection.Covers(catalog.Cases[n].With(result.Passed)) {
					return &catalog.Cases[n]
				}
			}
		}
	}
	return &catalog.Cases[candidates[0]]
}
