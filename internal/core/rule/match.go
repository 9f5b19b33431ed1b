package rule

import (
	"slices"

	"sickbay/internal/core/result"
)

// Matches holds which rules pick which results of a run. It takes all the
// results to know, since a name that fits two tests picks neither.
type Matches struct {
	rules []*Rule
	// Positions in rules, by what a result can be looked up under.
	byTitle, byID, byTag map[string][]int
	ofAll                []int
	fits                 map[*Rule][]result.Test
	// accented are the rules that name a test in letters with several encodings.
	accented []*Rule
	// failing is how many tests failed, for the rules that ask.
	failing int
}

// maxFits is how many of the tests that an ambiguous name fits are kept.
const maxFits = 10

// Match applies rules to the results of a run. Its cost grows with their sum.
func Match(rules []*Rule, results []*result.Result) *Matches {
	m := &Matches{
		rules:   rules,
		byTitle: map[string][]int{}, byID: map[string][]int{}, byTag: map[string][]int{},
		fits: map[*Rule][]result.Test{},
	}
	for i, q := range rules {
		switch {
		case q.All:
			m.ofAll = append(m.ofAll, i)
		case q.Tag != "":
			m.byTag[q.Tag] = append(m.byTag[q.Tag], i)
		case result.IsID(q.Test):
			m.byID[q.Test] = append(m.byID[q.Test], i)
		default:
			for title := range endings(q.Test) {
				m.byTitle[title] = append(m.byTitle[title], i)
			}
			if hasAccents(q.Selector) {
				m.accented = append(m.accented, q)
			}
		}
	}
	for _, r := range results {
		for _, c := range m.candidates(r) {
			q := rules[c.position]
			if fits := m.fits[q]; len(fits) < maxFits && q.narrowsTo(r) && !slices.ContainsFunc(fits, c.test.Equal) {
				m.fits[q] = append(fits, c.test)
			}
		}
	}
	m.countFailing(results)
	return m
}

// A candidate is a rule that names a test, whatever its scope and project say.
type candidate struct {
	position int
	test     result.Test
}

// candidates returns, in the rules' order, those that name r's test or one that it is part of.
func (m *Matches) candidates(r *result.Result) (found []candidate) {
	if len(m.rules) == 0 {
		return nil
	}
	for _, i := range m.ofAll {
		found = append(found, candidate{i, r.Test})
	}
	if len(m.byTag) > 0 {
		found = append(found, m.tagged(r)...)
	}
	for t, ok := r.Test, true; ok; t, ok = t.Parent() {
		for _, i := range m.byTitle[t.Title()+t.Params] {
			if names(m.rules[i].Test, t) {
				found = append(found, candidate{i, t})
			}
		}
		if len(m.byID) > 0 {
			for _, i := range m.byID[t.ID()] {
				found = append(found, candidate{i, t})
			}
		}
	}
	slices.Reverse(found) // so that, of the tests that one rule names, the outermost is kept
	slices.SortStableFunc(found, func(a, b candidate) int { return a.position - b.position })
	return slices.CompactFunc(found, func(a, b candidate) bool { return a.position == b.position })
}

func (m *Matches) tagged(r *result.Result) (found []candidate) {
	for tag := range Tags(r) {
		for _, i := range m.byTag[tag] {
			found = append(found, candidate{i, r.Test})
		}
	}
	return found
}

// Fits returns the tests that a rule's name or tag fits, or the first few of them.
func (m *Matches) Fits(q *Rule) []result.Test { return m.fits[q] }

// An Obstacle is why a rule that names a test does not apply to it.
type Obstacle uint8

// From the farthest miss to the nearest.
const (
	Elsewhere    Obstacle = iota // the rule is for another scope or project
	Ambiguous                    // its name fits several tests
	Protected                    // the test is protected, and the rule lasts too long
	OtherFailure                 // the failure is not the one that the rule expects
	Unconvincing                 // the failure does not meet the evidence conditions
	NeverPassed                  // it does, but no attempt has passed
)

// A Miss is a rule that names a test, and what keeps it from applying.
type Miss struct {
	Rule     *Rule
	Obstacle Obstacle
	// Objection names the evidence condition.
	Objection string
}

// For returns the first rule whose selector and guard both hold for r. If there
// is none, it returns the nearest miss, if there is one.
func (m *Matches) For(r *result.Result) (*Rule, *Miss) {
	var nearest *Miss
	for _, c := range m.candidates(r) {
		miss := Miss{Rule: m.rules[c.position]}
		obstacle, hindered := m.hindrance(miss.Rule, r)
		switch q := miss.Rule; {
		case c.unmeasured(q, r), q.OnEvidence() && !r.Fails():
			continue
		case hindered:
			miss.Obstacle = obstacle
		case !q.guardHolds(r):
			miss.Obstacle = OtherFailure
		case q.OnEvidence() && m.weigh(q, r) != nil:
			miss = *m.weigh(q, r)
		default:
			return q, nil
		}
		if nearest == nil || miss.Obstacle > nearest.Obstacle {
			nearest = new(miss)
		}
	}
	return nil, nearest
}

// unmeasured reports whether an automatic rule names r only as a subtest, or in another project.
func (c candidate) unmeasured(q *Rule, r *result.Result) bool {
	return q.Automatic && (r.Project != q.Project || !c.test.Equal(r.Test))
}

// hindrance says what keeps a rule that names r from picking it, whatever its outcome.
func (m *Matches) hindrance(q *Rule, r *result.Result) (_ Obstacle, hindered bool) {
	switch {
	case !q.narrowsTo(r):
		return Elsewhere, true
	case q.Test != "" && len(m.fits[q]) > 1:
		return Ambiguous, true
	}
	return Protected, q.Spares != nil && q.Spares.Covers(r)
}

// Picking returns the positions of all rules that pick r, whatever their guards say.
func (m *Matches) Picking(r *result.Result) (positions []int) {
	for _, c := range m.candidates(r) {
		q := m.rules[c.position]
		if _, hindered := m.hindrance(q, r); !hindered && !c.unmeasured(q, r) {
			positions = append(positions, c.position)
		}
	}
	return positions
}

// Covers reports whether a rule applies to r.
func (m *Matches) Covers(r *result.Result) bool {
	q, _ := m.For(r)
	return q != nil
}

// mostByName bounds the work when a whole suite of like-named tests fails.
const mostByName = 100

// Selectors returns for each of some results a selector that picks its test
// and no other among all: by name where that will do, and else by ID.
func Selectors(some, all []*result.Result) []Selector {
	if len(some) == 0 {
		return nil
	}
	byName := make([]*Rule, min(len(some), mostByName))
	for i := range byName {
		byName[i] = &Rule{Selector: Selector{Test: some[i].Name(), Scope: some[i].Scope}}
	}
	scopes := map[string]bool{}
	for _, q := range byName {
		scopes[q.Scope] = true
	}
	m := Match(byName, slices.DeleteFunc(slices.Clone(all), func(r *result.Result) bool {
		return !scopes[""] && !scopes[r.Scope] && (r.File == "" || !scopes[r.File])
	}))
	selectors := make([]Selector, len(some))
	for i, r := range some {
		selectors[i] = Selector{Test: r.ID(), Scope: r.Scope}
		if i < len(byName) && len(m.fits[byName[i]]) == 1 && m.fits[byName[i]][0].Equal(r.Test) && typable(r.Name()) {
			selectors[i] = byName[i].Selector
		}
	}
	return selectors
}
