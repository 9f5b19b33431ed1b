package server_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/server/access"
	"sickbay/internal/server/query"
)

// timed returns a run in which each test is alone in a scope of its name, and takes so long.
func (s *site) timed(run string, micros map[string]int64) *partfile.Part {
	p := s.part(run, slices.Sorted(maps.Keys(micros))...)
	for i := range p.Results {
		r := &p.Results[i]
		r.Scope, r.Micros = r.Path[0], micros[r.Path[0]]
	}
	return p
}

func (s *site) timings(variant string) string {
	s.Helper()
	timings, err := query.New(s.db, s.now).Timings(access.As(s.Context(), access.Owner("test")), "shop", variant)
	if err != nil {
		s.Fatal(err)
	}
	micros := map[string]int64{}
	for _, t := range timings {
		micros[t.Scope] = t.Micros
	}
	return fmt.Sprint(micros)
}

func TestTimingsAreRecentMedians(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		equal(t, "with no run", s.timings("linux"), "map[]")
		r := rand.New(rand.NewPCG(1, 2))
		var counted []map[string]int64
		for run := range 30 {
			micros := map[string]int64{"a": r.Int64N(1e6), "b": r.Int64N(1e6), "c": r.Int64N(1e6)}
			p := s.timed(fmt.Sprint(run), micros)
			switch kind := r.IntN(8); {
			case run == 0 || kind > 4:
				counted = append(counted, micros)
			case kind == 0:
				p.Origin.Branch = "topic"
			case kind == 1:
				p.Origin.Variant = "mac"
			case kind == 2:
				p.Origin.Shard = result.NewShard(1, 2)
			default:
				p.Results[0].Cached, p.Results[1].Outcome = true, result.Skipped
				counted = append(counted, map[string]int64{"c": micros["c"]})
			}
			s.upload(p)
			all, want := map[string][]int64{}, map[string]int64{}
			for _, micros := range counted[max(len(counted)-7, 0):] {
				for name, n := range micros {
					all[name] = append(all[name], n)
					want[name] = slices.Sorted(slices.Values(all[name]))[len(all[name])/2]
				}
			}
			equal(t, fmt.Sprint("after run ", run), s.timings("linux"), fmt.Sprint(want))
		}
		if s.timings("new") == "map[]" {
			t.Error("a new variant should have the timings of the others")
		}
	})
}

func TestPlanIsFrozen(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		plan := func(want api.PlanFor) string {
			return fmt.Sprint(must(s, api.MakePlan, api.PlanIn{InSuite: shop, Body: want}).Shards)
		}
		s.upload(s.timed("r1", map[string]int64{"a": 9, "b": 4, "c": 5}))
		equal(t, "the first", plan(api.PlanFor{Run: "r2", Shards: 2}), "[{9 [a]} {9 [b c]}]")
		s.upload(s.timed("r3", map[string]int64{"c": 20}))
		equal(t, "a later shard's", plan(api.PlanFor{Run: "r2", Shards: 2}), "[{9 [a]} {9 [b c]}]")
		for _, other := range []api.PlanFor{{Run: "r4"}, {Run: "r2", Variant: "mac"}, {Run: "r2", Lane: result.LaneRequired}, {}} {
			other.Shards = 2
			equal(t, fmt.Sprint(other), plan(other), "[{20 [c]} {13 [a b]}]")
		}
		equal(t, "another count", plan(api.PlanFor{Run: "r2", Shards: 1}), "[{33 [a b c]}]")

		// Each of these would make another plan.
		plans := make([]string, 6)
		var all sync.WaitGroup
		for i := range plans {
			all.Go(func() {
				choice := shard.Choice{Selectors: []rule.Selector{{Test: "abc"[i%3:][:1]}}}
				got, err := client.Call(t.Context(), s.admin, api.MakePlan, api.PlanIn{InSuite: shop, Body: api.PlanFor{Run: "r5", Shards: 2, Choice: choice}})
				if plans[i] = fmt.Sprint(got); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		equal(t, "plans for shards that ask at once", len(slices.Compact(plans)), 1)

		reader := client.New(s.url, s.token(model.Rights{Name: "planner", Role: model.RoleRead}))
		_, err := client.Call(t.Context(), reader, api.MakePlan, api.PlanIn{InSuite: shop, Body: api.PlanFor{Shards: 2}})
		equal(t, "a reader's plan for no run", err, nil)
		refused(s, api.MakePlan, api.PlanIn{InSuite: shop}, http.StatusUnprocessableEntity, "shards")
	})
}
