package query

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// TrackRecords says how the tests that some selectors pick have fared in trusted runs of the default branch.
func (s Service) TrackRecords(ctx context.Context, in api.TrackRecordsIn) (out api.TrackRecords, _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return out, err
	}
	suite, _, err := s.store.Suite(ctx, in.Suite)
	if err != nil {
		return out, err
	}
	catalog, err := s.store.Catalog(ctx, in.Suite)
	if err != nil {
		return out, err
	}

	picked := pickCases(catalog.Cases, in.Body.Selectors)
	now := s.now().UTC()
	tallies := newTrackTallies(catalog, in.Body, picked, now)
	// What came just before the window shows whether the history reaches back over it, and which variants still run.
	since := now.AddDate(0, 0, -in.Body.Days).Add(-trackrecord.LongestSilence)
	for p, err := range s.store.Parts(ctx, store.Query{Suite: in.Suite, Branch: suite.Trunk(), Trusted: true, Since: since}) {
		if err != nil {
			return out, err
		}
		for pattern, tally := range tallies {
			if rule.FitsVariant(pattern, p.Variant) {
				tally.add(p)
			}
		}
	}

	for i, selector := range in.Body.Selectors {
		out.Picked = append(out.Picked, tallies[selector.Variant].recordsOf(picked[i]))
	}
	return out, nil
}

// newTrackTallies returns a tally for each pattern of variants that some selector has, and for "" if one has none.
// A test's passes in one variant are no reason to end its quarantine in another, and its failures no reason to keep that.
func newTrackTallies(catalog store.Catalog, query api.TrackQuery, picked [][]int, now time.Time) map[string]*trackTally {
	cases := map[string][]int{}
	for i, selector := range query.Selectors {
		cases[selector.Variant] = append(cases[selector.Variant], picked[i]...)
	}
	tallies := map[string]*trackTally{}
	for pattern, numbers := range cases {
		tallies[pattern] = newTrackTally(catalog, numbers, now, query.Days)
	}
	return tallies
}

// pickCases returns the numbers of each selector's cases. A name that fits several tests picks them all.
func pickCases(cases []store.Case, selectors []rule.Selector) [][]int {
	rules := make([]*rule.Rule, len(selectors))
	byEach := make([]*rule.Matches, len(selectors))
	for i, selector := range selectors {
		rules[i] = &rule.Rule{Selector: selector}
		byEach[i] = rule.Match(rules[i:i+1], nil)
	}
	byAny := rule.Match(rules, nil)
	picks := func(matches *rule.Matches, r *result.Result) bool {
		q, miss := matches.For(r)
		return q != nil || miss != nil && miss.Obstacle != rule.Elsewhere
	}

	picked := make([][]int, len(rules))
	for n := range cases {
		r := cases[n].With(result.Passed)
		if !picks(byAny, r) { // Nearly no case is picked, so this saves trying each selector.
			continue
		}
		for i, matches := range byEach {
			if picks(matches, r) {
				picked[i] = append(picked[i], n)
			}
		}
	}
	return picked
}

// A trackTally adds up parts, newest first, for a few tests.
type trackTally struct {
	cases []store.Case
	// since is the start of the window.
	since time.Time
	// numbers are all cases of those tests, in order: a test's results from before it was tagged are its own too.
	numbers []int
	// counted marks the cases that have a result in the window, or an earlier failure in a variant that has none there.
	counted map[int]bool
	// records are by FirstInProject. Until recordsOf, each lists all its variants under FailingIn.
	records map[int]*trackrecord.TrackRecord
}

func newTrackTally(catalog store.Catalog, picked []int, now time.Time, days int) *trackTally {
	t := &trackTally{
		cases:   catalog.Cases,
		since:   now.AddDate(0, 0, -days),
		counted: map[int]bool{},
		records: map[int]*trackrecord.TrackRecord{},
	}
	tests := map[int]bool{}
	for _, n := range picked {
		first := t.cases[n].FirstInProject
		tests[first] = true
		t.records[first] = &trackrecord.TrackRecord{WatchedSince: now}
	}
	t.numbers = history.NewTestSet(catalog, tests).Cases
	return t
}

func (t *trackTally) add(p *store.Part) {
	for _, span := range p.Spans {
		i, _ := slices.BinarySearch(t.numbers, span.From)
		for ; i < len(t.numbers) && t.numbers[i] < span.To; i++ {
			t.addResult(t.numbers[i], span.ResultState, p)
		}
	}
}

func (t *trackTally) addResult(number int, state store.ResultState, p *store.Part) {
	record := t.records[t.cases[number].FirstInProject]
	when := p.Time()

	showsHealth := state.Ran() && !state.PassedApart()
	if showsHealth && record.WatchedSince.Sub(when) <= trackrecord.LongestSilence {
		record.WatchedSince = when
		record.Throughout = !when.After(t.since)
	}

	beforeWindow := when.Before(t.since)
	counts := !beforeWindow
	if state.Ran() {
		// What came before the window speaks only for a variant that did not run in it.
		if variant := variantTrack(record, p.Variant, beforeWindow); variant.Earlier == beforeWindow {
			extendTrack(&variant.Track, state, p)
			counts = counts || state.Outcome != result.Passed
		}
		if !beforeWindow {
			extendTrack(&record.Track, state, p)
		}
	}
	if !counts {
		return
	}

	t.counted[number] = true
	if isLatest := record.Case.Path == nil; isLatest {
		record.Case = t.cases[number].Case
		record.Commit = p.Head.Origin.Commit
	}
}

// variantTrack returns a record's track of a variant, which it adds if this is the variant's latest result.
func variantTrack(record *trackrecord.TrackRecord, variant string, beforeWindow bool) *trackrecord.VariantTrack {
	for i := range record.FailingIn {
		if record.FailingIn[i].Variant == variant {
			return &record.FailingIn[i]
		}
	}
	record.FailingIn = append(record.FailingIn, trackrecord.VariantTrack{Variant: variant, Earlier: beforeWindow})
	return &record.FailingIn[len(record.FailingIn)-1]
}

// extendTrack adds an execution that is older than all that a track has.
func extendTrack(track *trackrecord.Track, state store.ResultState, p *store.Part) {
	switch {
	case state.Outcome == result.Failed:
		track.Failed++
		if track.Passed+track.PassedApart+track.Flaky == 0 {
			track.FailedInARow++
		}
	case state.Outcome == result.Flaky:
		track.Flaky++
	case state.Apart:
		track.PassedApart++
	default:
		track.Passed++
		if track.Failed+track.Flaky == 0 {
			track.PassedInARow++
		}
	}

	if state.FailedAnAttempt() && track.LastFailed.IsZero() {
		track.LastFailed = p.Time()
		track.FailedAt = p.Head.Origin.URL
	}
}

// recordsOf returns the record of each test of which one of some cases has counted.
func (t *trackTally) recordsOf(numbers []int) (records []trackrecord.TrackRecord) {
	neverFailed := func(variant trackrecord.VariantTrack) bool { return variant.LastFailed.IsZero() }
	listed := map[int]bool{}
	for _, n := range numbers {
		first := t.cases[n].FirstInProject
		if !t.counted[n] || listed[first] {
			continue
		}
		listed[first] = true
		record := t.records[first]
		record.FailingIn = slices.DeleteFunc(record.FailingIn, neverFailed)
		records = append(records, *record)
	}
	return records
}
