package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// recent returns a timeline of the runs that bear on health, and the log of all of them.
func (s Service) recent(ctx context.Context, name string, which history.Selection) (_ *history.Timeline, _ *health.Log, _ model.Annotations, err error) {
	notes, err := s.Annotations(ctx, name)
	if err != nil {
		return nil, nil, notes, err
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return nil, nil, notes, err
	}
	which.Since, which.LossesSince = s.now().Add(-health.Span), s.now().Add(-health.Window)
	t, err := s.history.Timeline(ctx, suite, which)
	if err != nil {
		return nil, nil, notes, err
	}
	return t, t.Log(func(*health.Run) bool { return true }), notes, nil
}

// Health returns a page of the tests that are not healthy, or of some given ones.
func (s Service) Health(ctx context.Context, in api.ListHealthIn) (page api.Page[api.TestHealth], _ error) {
	ids := strings.FieldsFunc(in.Tests, func(c rune) bool { return c == ',' })
	if !in.Until.IsZero() {
		s.now = func() time.Time { return in.Until }
	}
	t, log, notes, err := s.recent(ctx, in.Suite, history.Selection{Query: store.Query{Until: in.Until}, Failed: len(ids) == 0, IDs: ids, ExceptRun: in.ExceptRun})
	if err != nil {
		return page, err
	}
	var list []api.TestHealth
	for test := range health.TestNumber(len(t.Tests)) {
		state, flakes := log.Health(test, s.now())
		h := api.TestHealth{InProject: api.InProjectOf(t.InProject(test, notes)), Health: state, Flakes: len(flakes), Signatures: slices.Sorted(maps.Keys(flakes.Signatures()))}
		if (len(ids) > 0 || h.Status != health.Healthy) && cmp.Or(in.Status, h.Status) == h.Status && (in.Owner == "" || slices.Contains(h.Owners, in.Owner)) {
			h.BuildsBlocked, h.SecondsLost = cost(t.Losses[test], h.Signatures)
			list = append(list, h)
		}
	}
	slices.SortStableFunc(list, func(a, b api.TestHealth) int {
		order := []health.Status{health.Broken, health.Flaky, health.Healthy}
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status),
			b.BuildsBlocked-a.BuildsBlocked, cmp.Compare(b.SecondsLost, a.SecondsLost), b.Flakes-a.Flakes)
	})
	return api.PageOf(list, in.Paging)
}

// cost adds up the failures that look like a test's proven flakes. Any other may have been a fair catch.
func cost(losses []history.Loss, signatures []string) (builds int, seconds float64) {
	blocked, micros := map[string]bool{}, int64(0)
	looksFlaky := map[result.Signature]bool{}
	for _, l := range losses {
		if _, known := looksFlaky[l.Signature]; !known {
			looksFlaky[l.Signature] = slices.Contains(signatures, l.Signature.ID())
		}
		if looksFlaky[l.Signature] {
			blocked[l.Blocked], micros = true, micros+l.Micros
		}
	}
	delete(blocked, "")
	return len(blocked), float64(micros) / 1e6
}

// Causes returns a page of the recent failures, by signature.
func (s Service) Causes(ctx context.Context, in api.ListCausesIn) (page api.Page[api.Cause], _ error) {
	t, log, notes, err := s.recent(ctx, in.Suite, history.Selection{Query: store.Query{Trusted: true}, Failed: true})
	if err != nil {
		return page, err
	}
	now, causes := s.now(), map[string]api.Cause{}
	for _, test := range log.Failed() {
		named, listed, proven := t.InProject(test, notes), map[string]bool{}, map[*health.Incident]bool{}
		for _, f := range log.Flakes(test, now, health.Window) {
			proven[f.Incident] = true
		}
		for _, in := range log.Incidents(test, now.Add(-health.Window)) {
			id := in.Signatures[0].Cause(named.ID)
			c := causes[id]
			if c.ID, c.Signature, c.Failures = id, in.Signatures[0], c.Failures+1; proven[in] {
				c.Flakes++
			}
			if !listed[id] {
				c.Tests, listed[id] = append(c.Tests, api.InProjectOf(named)), true
			}
			c.LastSeen = slices.MaxFunc([]time.Time{c.LastSeen, in.Run.Started}, time.Time.Compare)
			causes[id] = c
		}
	}
	return api.PageOf(slices.SortedFunc(maps.Values(causes), func(a, b api.Cause) int {
		return cmp.Or(b.Failures-a.Failures, b.LastSeen.Compare(a.LastSeen), strings.Compare(a.ID, b.ID))
	}), in.Paging)
}

// Backtest replays all of a suite's trusted runs.
func (s Service) Backtest(ctx context.Context, in api.BacktestIn) (c backtest.Comparison, _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return c, err
	}
	automations, err := in.Body.Check()
	if err != nil {
		return c, err
	}
	suite, _, err := s.store.Suite(ctx, in.Suite)
	if err != nil {
		return c, err
	}
	t, err := s.history.Timeline(ctx, suite, history.Selection{Query: store.Query{Trusted: true}, Failed: true})
	if err != nil {
		return c, err
	}
	h := backtest.History{Runs: t.Runs}
	for _, test := range t.Tests {
		h.Tests = append(h.Tests, test.With(result.Failed))
	}
	if automations != nil {
		suite.Automations = automations
	}
	return h.Compare(in.Body.Options, model.BacktestCandidates(suite.Automations)...), nil
}
