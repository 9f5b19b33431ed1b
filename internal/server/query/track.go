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
	t := newTracker(catalog, slices.Concat(picked...), s.now().UTC(), in.Body.Days)
	// What came just before the window shows whether the history reaches back over it, and which variants still run.
	for p, err := range s.store.Parts(ctx, store.Query{Suite: in.Suite, Branch: suite.Trunk(), Trusted: true, Since: t.since.Add(-trackrecord.LongestSilence)}) {
		if err != nil {
			return out, err
		}
		t.add(p)
	}
	for _, numbers := range picked {
		out.Picked = append(out.Picked, t.recordsOf(numbers))
	}
	return out, nil
}

// pickCases returns the numbers of each selector's cases. A name that fits several tests picks them all.
func pickCases(cases []store.Case, selectors []rule.Selector) [][]int {
	rules := make([]*rule.Rule, len(selectors))
	for i, s := range selectors {
		rules[i] = &rule.Rule{Selector: s}
	}
	picks := func(m *rule.Matches, r *result.Result) bool {
		q, miss := m.For(r)
		return q != nil || miss != nil && miss.Obstacle != rule.Elsewhere
	}
	byAny, byEach := rule.Match(rules, nil), make([]*rule.Matches, len(rules))
	for i := range rules {
		byEach[i] = rule.Match(rules[i:i+1], nil)
	}
	picked := make([][]int, len(rules))
	for n := range cases {
		r := cases[n].With(result.Passed)
		if !picks(byAny, r) { // as nearly all are not
			continue
		}
		for i, m := range byEach {
			if picks(m, r) {
				picked[i] = append(picked[i], n)
			}
		}
	}
	return picked
}

// A tracker adds up parts, newest first, for a few tests.
type tracker struct {
	cases []store.Case
	since time.Time
	// numbers are all cases of those tests, in order: a test's results from before it was tagged are its own too.
	numbers []int
	// seen marks the cases that count. records are by Twin, and until recordsOf they list all variants.
	seen    map[int]bool
	records map[int]*trackrecord.TrackRecord
}

func newTracker(catalog store.Catalog, picked []int, now time.Time, days int) *tracker {
	t := &tracker{cases: catalog.Cases, since: now.AddDate(0, 0, -days), seen: map[int]bool{}, records: map[int]*trackrecord.TrackRecord{}}
	twins := map[int]bool{}
	for _, n := range picked {
		twin := t.cases[n].FirstInProject
		twins[twin], t.records[twin] = true, &trackrecord.TrackRecord{WatchedSince: now}
	}
	t.numbers = history.NewTestSet(catalog, twins).Cases
	return t
}

func (t *tracker) add(p *store.Part) {
	for _, s := range p.Spans {
		for i, _ := slices.BinarySearch(t.numbers, s.From); i < len(t.numbers) && t.numbers[i] < s.To; i++ {
			t.meet(t.numbers[i], s.ResultState, p)
		}
	}
}

func (t *tracker) meet(n int, s store.ResultState, p *store.Part) {
	r, when := t.records[t.cases[n].FirstInProject], p.Time()
	if telling := s.Ran() && (s.Outcome != result.Passed || !s.Apart); telling && r.WatchedSince.Sub(when) <= trackrecord.LongestSilence {
		r.WatchedSince, r.Throughout = when, !when.After(t.since)
	}
	earlier := when.Before(t.since)
	counts := !earlier
	if s.Ran() {
		i := slices.IndexFunc(r.FailingIn, func(v trackrecord.VariantTrack) bool { return v.Variant == p.Variant })
		if i < 0 {
			i, r.FailingIn = len(r.FailingIn), append(r.FailingIn, trackrecord.VariantTrack{Variant: p.Variant, Earlier: earlier})
		}
		if v := &r.FailingIn[i]; v.Earlier == earlier {
			extend(&v.Track, s, p)
			counts = counts || s.Outcome != result.Passed
		}
		if !earlier {
			extend(&r.Track, s, p)
		}
	}
	if t.seen[n] = t.seen[n] || counts; counts && r.Case.Path == nil {
		r.Case, r.Commit = t.cases[n].Case, p.Head.Origin.Commit
	}
}

// extend adds an execution that is older than all that a track has.
func extend(r *trackrecord.Track, s store.ResultState, p *store.Part) {
	switch {
	case s.Outcome == result.Failed:
		if r.Failed++; r.Passed+r.PassedApart+r.Flaky == 0 {
			r.FailedInARow++
		}
	case s.Outcome == result.Flaky:
		r.Flaky++
	case s.Apart:
		r.PassedApart++
	default:
		if r.Passed++; r.Failed+r.Flaky == 0 {
			r.PassedInARow++
		}
	}
	if s.Outcome != result.Passed && r.LastFailed.IsZero() {
		r.LastFailed, r.FailedAt = p.Time(), p.Head.Origin.URL
	}
}

func (t *tracker) recordsOf(numbers []int) (records []trackrecord.TrackRecord) {
	listed := map[int]bool{}
	for _, n := range numbers {
		if twin := t.cases[n].FirstInProject; t.seen[n] && !listed[twin] {
			r := t.records[twin]
			r.FailingIn = slices.DeleteFunc(r.FailingIn, func(v trackrecord.VariantTrack) bool { return v.LastFailed.IsZero() })
			records, listed[twin] = append(records, *r), true
		}
	}
	return records
}
