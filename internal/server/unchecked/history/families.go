package history

import (
	"slices"

	"sickbay/internal/core/health"
	"sickbay/internal/server/store"
)

// A GeneratedTest is a family of names that a timeline keeps as one test.
type GeneratedTest struct {
	// Name has a mark for each part that changes, and Builds is how many trusted builds have had such a name.
	Name   string
	Builds int
	// Head is the member under whose number the timeline has the results of all.
	Head health.TestNumber
	// members holds the FirstInProject of each name, with the head's last.
	members []int
}

// findGeneratedTests returns the families among the tests of some parts.
func findGeneratedTests(parts []*store.Part, catalog store.Catalog) []*GeneratedTest {
	builds := buildsOf(parts)
	if len(builds) < health.LeastBuildsOfFamily {
		return nil
	}

	oneOffs, firsts := findOneOffs(builds, catalog)
	var tests []*GeneratedTest
	for _, family := range health.Families(oneOffs) {
		// Only a trusted run may give the test its ID, so those members go last.
		var untrusted, trusted []int
		for _, position := range family.Members {
			if oneOffs[position].Trusted {
				trusted = append(trusted, firsts[position])
			} else {
				untrusted = append(untrusted, firsts[position])
			}
		}
		members := slices.Concat(untrusted, trusted)
		tests = append(tests, &GeneratedTest{Name: family.Name, Builds: family.Builds, members: members})
	}
	return tests
}

// buildsOf returns the parts of each build, oldest first.
func buildsOf(parts []*store.Part) (builds [][]*store.Part) {
	oldestFirst := slices.Clone(parts)
	slices.SortStableFunc(oldestFirst, func(a, b *store.Part) int { return a.Time().Compare(b.Time()) })

	numbers := map[string]int{}
	for _, p := range oldestFirst {
		number, exists := numbers[p.Run]
		if !exists {
			number = len(builds)
			numbers[p.Run] = number
			builds = append(builds, nil)
		}
		builds[number] = append(builds[number], p)
	}
	return builds
}

// findOneOffs returns the tests that only one of some builds has, and the FirstInProject of each.
func findOneOffs(builds [][]*store.Part, catalog store.Catalog) (oneOffs []health.OneOff, firsts []int) {
	rare := rareCases(builds, catalog)
	if len(rare) == 0 {
		return nil, nil
	}

	const several = -1
	buildOf := map[int]int{}
	isTrusted := map[int]bool{}
	for number, build := range builds {
		// Where builds have many shards, most tests count as rare. They drop out here, at intervals that double.
		if isPowerOfTwo := number&(number-1) == 0; isPowerOfTwo {
			rare = slices.DeleteFunc(rare, func(n int) bool { return buildOf[catalog.Cases[n].FirstInProject] == several })
		}
		for _, p := range build {
			for _, n := range casesAmong(p, rare) {
				first := catalog.Cases[n].FirstInProject
				if earlier, seen := buildOf[first]; !seen {
					buildOf[first] = number
					firsts = append(firsts, first)
				} else if earlier != number {
					buildOf[first] = several
				}
				isTrusted[first] = isTrusted[first] || p.Head.Trusted
			}
		}
	}

	firsts = slices.DeleteFunc(firsts, func(first int) bool { return buildOf[first] == several })
	for _, first := range firsts {
		c := &catalog.Cases[first]
		oneOff := health.OneOff{Test: c.Test().Lasting(), Project: c.Project, Build: buildOf[first], Trusted: isTrusted[first]}
		oneOffs = append(oneOffs, oneOff)
	}
	return oneOffs, firsts
}

// rareCases returns, in order, the cases of the tests that are in no more parts than one build has.
// It counts by the ends of spans, so that the tests which every run has cost next to nothing.
func rareCases(builds [][]*store.Part, catalog store.Catalog) (rare []int) {
	steps := make([]int32, len(catalog.Cases)+1)
	mostParts := 0
	for _, build := range builds {
		mostParts = max(mostParts, len(build))
		for _, p := range build {
			for i := range p.Spans {
				steps[p.Spans[i].From]++
				steps[p.Spans[i].To]--
			}
		}
	}

	partsOfTest := make([]int32, len(catalog.Cases))
	partsOfCase := int32(0)
	for n := range catalog.Cases {
		partsOfCase += steps[n]
		partsOfTest[catalog.Cases[n].FirstInProject] += partsOfCase
	}
	for n := range catalog.Cases {
		c := &catalog.Cases[n]
		if count := int(partsOfTest[c.FirstInProject]); count > 0 && count <= mostParts && !c.IsLost() {
			rare = append(rare, n)
		}
	}
	return rare
}

// casesAmong returns those of some sorted cases that a part has, whatever their outcomes.
func casesAmong(p *store.Part, sorted []int) (found []int) {
	for i := range p.Spans {
		from, _ := slices.BinarySearch(sorted, p.Spans[i].From)
		to, _ := slices.BinarySearch(sorted, p.Spans[i].To)
		found = append(found, sorted[from:to]...)
	}
	return found
}

// pickMembers picks all the members of each family that has one picked, or of every family, and returns those families.
func pickMembers(tests []*GeneratedTest, picked map[int]bool, all bool) []*GeneratedTest {
	tests = slices.DeleteFunc(tests, func(test *GeneratedTest) bool {
		return !all && !slices.ContainsFunc(test.members, func(first int) bool { return picked[first] })
	})
	for _, test := range tests {
		for _, first := range test.members {
			picked[first] = true
		}
	}
	return tests
}

// fold has the results of each family's members count for its head. The timeline must have all the members, and no run yet.
func (t *Timeline) fold(tests []*GeneratedTest) {
	numberOf := func(first int) health.TestNumber {
		number, _ := slices.BinarySearchFunc(t.Tests, first, func(c *store.Case, n int) int { return c.FirstInProject - n })
		return health.TestNumber(number)
	}

	t.Generated = map[health.TestNumber]*GeneratedTest{}
	for _, test := range tests {
		test.Head = numberOf(test.members[len(test.members)-1])
		for _, first := range test.members {
			t.Generated[numberOf(first)] = test
		}
	}
	for i, test := range t.testOf {
		t.testOf[i] = t.HeadOf(test)
	}
}

// HeadOf returns the number under which the timeline has a test's results. That is its own, unless it is of a family.
func (t *Timeline) HeadOf(test health.TestNumber) health.TestNumber {
	if family := t.Generated[test]; family != nil {
		return family.Head
	}
	return test
}
