package history

import (
	"context"
	"slices"
	"sort"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/server/store"
)

// trunkCases finds out which cases of some tests the default branch has now, from its parts, which come newest first.
//
// Variants can differ, as where one records a format that has no tags. So a case holds while some variant's latest
// run of the test has it. It ends when that variant falls silent, or when a variant that had it too has since dropped it.
type trunkCases struct {
	cases []store.Case
	// wanted has the numbers of all cases of those tests, in order.
	// unseen counts the tests in a project that no part has had.
	wanted []int
	unseen int
	// pending has, by variant, those of wanted that it has not had yet.
	pending map[string][]int
	// byFirst has each variant's latest sighting of each case of a test in a project, newest first, by FirstAsRecorded.
	byFirst map[int][]trunkSighting
	// oldest is the earliest time at which a test was last seen.
	oldest time.Time
}

// A trunkSighting is a case in a part.
type trunkSighting struct {
	number int
	part   *store.Part
}

// casesOnTrunk reads as few of the default branch's trusted parts as it takes to find some tests.
func (r Reader) casesOnTrunk(
	ctx context.Context, suite model.Suite, catalog store.Catalog, tests [][]int,
) (*trunkCases, error) {
	t := newTrunkCases(catalog.Cases, tests)
	read := 0
	query := store.Query{Suite: suite.ID, Branch: suite.Trunk(), Trusted: true, Headless: true, Expected: 64}
	for p, err := range r.store.Parts(ctx, query) {
		if err != nil {
			return nil, err
		}
		complete := t.unseen == 0 && t.oldest.Sub(p.Time()) > trackrecord.LongestSilence
		if complete || read == mostParts {
			break
		}
		t.add(p)
		read++
	}
	return t, nil
}

func newTrunkCases(cases []store.Case, tests [][]int) *trunkCases {
	t := &trunkCases{
		cases:   cases,
		wanted:  slices.Concat(tests...),
		pending: map[string][]int{},
		byFirst: map[int][]trunkSighting{},
	}
	slices.Sort(t.wanted)
	for _, n := range t.wanted {
		if cases[n].FirstAsRecorded == n {
			t.unseen++
		}
	}
	return t
}

// add notes the wanted cases that a part is the latest of its variant to have.
func (t *trunkCases) add(p *store.Part) {
	pending, started := t.pending[p.Variant]
	if !started {
		pending = slices.Clone(t.wanted)
	}
	for _, span := range p.Spans {
		from := sort.SearchInts(pending, span.From)
		to := sort.SearchInts(pending, span.To)
		for _, number := range pending[from:to] {
			t.noteSighting(number, p)
		}
		pending = slices.Delete(pending, from, to)
	}
	t.pending[p.Variant] = pending
}

func (t *trunkCases) noteSighting(number int, p *store.Part) {
	first := t.cases[number].FirstAsRecorded
	if len(t.byFirst[first]) == 0 {
		t.unseen--
		t.oldest = p.Time()
	}
	t.byFirst[first] = append(t.byFirst[first], trunkSighting{number: number, part: p})
}

// candidates returns the cases that may stand for a test in one project, the likeliest first. It takes all the test's cases.
func (t *trunkCases) candidates(first int, all []int) (candidates []int) {
	var lastSeen time.Time
	for _, n := range all {
		if sightings := t.byFirst[n]; len(sightings) > 0 && sightings[0].part.Time().After(lastSeen) {
			lastSeen = sightings[0].part.Time()
		}
	}
	stillRuns := func(first int) bool {
		sightings := t.byFirst[first]
		return len(sightings) > 0 && lastSeen.Sub(sightings[0].part.Time()) <= trackrecord.LongestSilence
	}
	if stillRuns(first) {
		return casesThatHold(t.byFirst[first])
	}
	// The other projects speak for this one, or an upload could make an unprotected double of a test by naming a new project.
	for _, n := range all {
		if stillRuns(n) {
			candidates = append(candidates, casesThatHold(t.byFirst[n])...)
		}
	}
	if len(candidates) > 0 {
		return candidates
	}
	for _, n := range slices.Backward(all) {
		if t.cases[n].FirstAsRecorded == first {
			candidates = append(candidates, n)
		}
	}
	return candidates
}

// casesThatHold takes the sightings of one test in one project, newest first. The newest always holds.
func casesThatHold(sightings []trunkSighting) (numbers []int) {
	// latest has the part in which each variant last ran the test.
	latest := map[string]*store.Part{}
	for _, s := range slices.Backward(sightings) {
		latest[s.part.Variant] = s.part
	}

	for _, s := range sightings {
		isSilent := sightings[0].part.Time().Sub(s.part.Time()) > trackrecord.LongestSilence
		isOfLatestRun := latest[s.part.Variant].Run == s.part.Run
		if isSilent || !isOfLatestRun || slices.Contains(numbers, s.number) {
			continue
		}

		droppedSince := func(other trunkSighting) bool {
			now := latest[other.part.Variant]
			return other.number == s.number && now.Run != other.part.Run && now.Run != s.part.Run && now.Started > s.part.Started
		}
		if !slices.ContainsFunc(sightings, droppedSince) {
			numbers = append(numbers, s.number)
		}
	}
	return numbers
}
