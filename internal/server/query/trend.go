package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// A build is the runs of one key.
type build struct {
	// first is its oldest part that was read.
	first *store.Part
	// variants has each run's parts, newest first.
	variants map[string][]*store.Part
}

func (s Service) judgeBuild(ctx context.Context, b *build) (passed, saved, gaps bool, _ error) {
	var blocked, complete bool
	var runs []*history.Run
	for _, parts := range b.variants {
		slices.Reverse(parts)
		runs = append(runs, history.Assemble(parts))
	}
	err := s.history.JudgeTogether(ctx, runs)
	for _, r := range runs {
		blocked, complete = blocked || r.Verdict != gate.Pass, complete || r.Complete()
		saved, gaps = saved || r.Counts.Quarantined > 0, gaps || len(r.Gaps) > 0
	}
	passed = complete && !blocked // a quarantine lane alone proves nothing
	return passed, passed && saved, gaps, err
}

// startedBefore reports whether a build has a part from before a time.
func (s Service) startedBefore(ctx context.Context, suite, key string, t time.Time) (bool, error) {
	for _, err := range s.store.Parts(ctx, store.Query{Suite: suite, Run: key, Until: t, Headless: true}) {
		return err == nil, err
	}
	return false, nil
}

// Trend counts the builds of each day that had any.
func (s Service) Trend(ctx context.Context, in api.TrendIn) ([]api.Day, error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), refusal.CheckName("a branch", in.Branch)); err != nil {
		return nil, err
	}
	until := cmp.Or(in.Until, s.now().Add(time.Microsecond))
	since := cmp.Or(in.Since, until.AddDate(0, 0, -30))
	// A build at either edge of the window has parts beyond it.
	const margin = 24 * time.Hour
	builds := map[string]*build{}
	for p, err := range s.store.Parts(ctx, store.Query{Suite: in.Suite, Branch: in.Branch, Since: since.Add(-margin), Until: until.Add(margin)}) {
		if err != nil {
			return nil, err
		}
		b := cmp.Or(builds[p.Run], &build{variants: map[string][]*store.Part{}})
		builds[p.Run], b.first, b.variants[p.Variant] = b, p, append(b.variants[p.Variant], p)
	}
	days := map[time.Time]api.Day{}
	for key, b := range builds {
		if b.first.Time().Before(since) || !b.first.Time().Before(until) {
			continue
		}
		passed, saved, gaps, err := s.judgeBuild(ctx, b)
		if err != nil {
			return nil, err
		}
		if gaps || b.first.Attempt > 1 { // it may be a late re-run of a build from before the window
			if old, err := s.startedBefore(ctx, in.Suite, key, since); err != nil {
				return nil, err
			} else if old {
				continue
			}
		}
		date := b.first.Time().Truncate(24 * time.Hour)
		day := days[date]
		day.Date, day.Builds = date, day.Builds+1
		if passed {
			day.Passed++
		}
		if saved {
			day.Saved++
		}
		days[date] = day
	}
	return slices.SortedFunc(maps.Values(days), func(a, b api.Day) int { return a.Date.Compare(b.Date) }), nil
}

// Places returns a suite's most recent branches and variants.
func (s Service) Places(ctx context.Context, suite string) (branches, variants []string, _ error) {
	if err := access.Require(ctx, model.RoleRead, suite); err != nil {
		return nil, nil, err
	}
	return s.store.Places(ctx, suite)
}
