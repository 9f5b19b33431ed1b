package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"sickbay/internal/access"
	"sickbay/internal/gate"
	"sickbay/internal/store"
	"sickbay/internal/wire"
)

// A build is the runs of one key.
type build struct {
	started time.Time
	// variants has each run's parts, newest first.
	variants map[string][]*store.Part
}

func (b *build) judge() (passed, saved bool) {
	for _, parts := range b.variants {
		slices.Reverse(parts)
		r := assemble(parts)
		if r.Verdict != gate.Pass {
			return false, false
		}
		saved = saved || r.Counts.Quarantined > 0
	}
	return true, saved
}

// Trend counts the builds of each day that had any.
func (s Service) Trend(ctx context.Context, in wire.TrendIn) ([]wire.Day, error) {
	if err := cmp.Or(access.Require(ctx, wire.RoleRead, in.Suite), wire.CheckName("a branch", in.Branch)); err != nil {
		return nil, err
	}
	until := cmp.Or(in.Until, s.Now().Add(time.Microsecond))
	since := cmp.Or(in.Since, until.AddDate(0, 0, -30))
	// A build at either edge of the window has parts beyond it.
	const margin = 24 * time.Hour
	builds := map[string]*build{}
	for p, err := range s.Store.Parts(ctx, store.Query{Suite: in.Suite, Branch: in.Branch, Since: since.Add(-margin), Until: until.Add(margin)}) {
		if err != nil {
			return nil, err
		}
		b := cmp.Or(builds[p.Run], &build{variants: map[string][]*store.Part{}})
		builds[p.Run], b.started, b.variants[p.Variant] = b, p.Time(), append(b.variants[p.Variant], p)
	}
	days := map[time.Time]wire.Day{}
	for _, b := range builds {
		if b.started.Before(since) || !b.started.Before(until) {
			continue
		}
		date := b.started.Truncate(24 * time.Hour)
		day := days[date]
		day.Date, day.Builds = date, day.Builds+1
		passed, saved := b.judge()
		if passed {
			day.Passed++
		}
		if saved {
			day.Saved++
		}
		days[date] = day
	}
	return slices.SortedFunc(maps.Values(days), func(a, b wire.Day) int { return a.Date.Compare(b.Date) }), nil
}

// Places returns a suite's most recent branches and variants.
func (s Service) Places(ctx context.Context, suite string) (branches, variants []string, _ error) {
	if err := access.Require(ctx, wire.RoleRead, suite); err != nil {
		return nil, nil, err
	}
	return s.Store.Places(ctx, suite)
}
