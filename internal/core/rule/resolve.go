package rule

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A NameFit is a test that a name or an ID may mean.
type NameFit struct {
	result.Test
	// Members are the results of the test itself, and of its subtests and parameter sets.
	Members []*result.Result

	// ByFormerName means that the name was the test's before a rename.
	ByFormerName bool
	// Retired means that the default branch no longer runs the test. Only a history knows, so Resolve leaves it unset.
	Retired bool
}

// Resolve returns the tests among some results that a selector's ID, full name or last title fits.
// It is the one answer to "which test does this mean", and reads a name just as Match does for an entry.
// Only where that finds no test are the name's generated values ignored.
func Resolve(which Selector, results []*result.Result) (fits []NameFit) {
	if which.Test == "" {
		return nil
	}
	asRule := []*Rule{{Selector: which}}
	anyTest := Match(asRule, nil)

	positions := map[string]int{}
	for _, r := range results {
		if !anyTest.Covers(r) {
			continue
		}
		// The test that is named may be r's own, or one that r is part of.
		named := Match(asRule, []*result.Result{r}).Fits(asRule[0])[0]
		position, known := positions[named.ID()]
		if !known {
			position = len(fits)
			positions[named.ID()] = position
			fits = append(fits, NameFit{Test: named})
		}
		fits[position].Members = append(fits[position].Members, r)
	}

	// A name that was copied from a runner's output has the generated values of that one run.
	if lasting := result.LastingText(which.Test); len(fits) == 0 && lasting != which.Test {
		which.Test = lasting
		return Resolve(which, results)
	}
	return withoutUnlessAll(fits, func(fit NameFit) bool { return which.omitsSeedOf(fit.Test) })
}

// WithPackages returns the selectors that "CartTest#pays" may stand for, one for each package among some results that
// has such a class. Maven's -Dtest takes a class without its package, so people type it so.
func WithPackages(which Selector, results []*result.Result) (qualified []Selector) {
	class, method, hasClass := strings.Cut(which.Test, "#")
	if !hasClass || which.Scope != "" {
		return nil
	}
	for _, r := range results {
		candidate := Selector{Test: method, Scope: r.Scope, Project: which.Project}
		if strings.HasSuffix(r.Scope, "."+class) && !slices.Contains(qualified, candidate) {
			qualified = append(qualified, candidate)
		}
	}
	return qualified
}

// ResolveRenamed is Resolve for results that may have former names, which lead to the tests that those became.
// presentID returns the ID that a test has now, given any that it has had.
func ResolveRenamed(which Selector, results []*result.Result, presentID func(string) string) (fits []NameFit) {
	if result.IsID(which.Test) {
		which.Test = presentID(which.Test)
		return Resolve(which, results)
	}

	var renamedIDs []string
	for _, fit := range Resolve(which, results) {
		if id := presentID(fit.ID()); id != fit.ID() {
			renamedIDs = append(renamedIDs, id)
		} else {
			fits = append(fits, fit)
		}
	}
	for _, id := range renamedIDs {
		if slices.ContainsFunc(fits, func(listed NameFit) bool { return listed.ID() == id }) {
			continue
		}
		for _, present := range Resolve(Selector{Test: id, Project: which.Project}, results) {
			present.ByFormerName = true
			fits = append(fits, present)
		}
	}
	return fits
}

// Likeliest returns the fits that no other beats. A live test beats a retired one, and then a present name beats
// a former one. If several are left, the name is ambiguous.
func Likeliest(fits []NameFit) []NameFit {
	fits = withoutUnlessAll(fits, func(fit NameFit) bool { return fit.Retired })
	return withoutUnlessAll(fits, func(fit NameFit) bool { return fit.ByFormerName })
}

func withoutUnlessAll(fits []NameFit, loses func(NameFit) bool) []NameFit {
	winners := slices.DeleteFunc(slices.Clone(fits), loses)
	if len(winners) == 0 {
		return fits
	}
	return winners
}

// OwnResults returns the test's result in each project. One that has only parameter sets has no result of its own,
// so it is given the project, file and tags of its first.
func (f NameFit) OwnResults() (own []*result.Result) {
	for _, r := range f.Members {
		if r.Equal(f.Test) {
			own = append(own, r)
		}
	}
	if len(own) > 0 {
		return own
	}
	family := *f.Members[0]
	family.Test = f.Test
	return []*result.Result{&family}
}

// ListChoices names the tests that an ambiguous name fits, each with the ID that would pick it alone.
func ListChoices(tests []result.Test) string {
	const mostListed = 10
	var choices []string
	for _, test := range tests[:min(len(tests), mostListed)] {
		choices = append(choices, test.String()+", ID "+test.ID())
	}
	if len(tests) > mostListed {
		choices = append(choices, fmt.Sprintf("and %d more", len(tests)-mostListed))
	}
	return strings.Join(choices, "; ")
}
