package shard_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"

	"github.com/google/go-cmp/cmp"
)

// eachSeed checks a property on many random cases, the same ones each time.
func eachSeed(t *testing.T, property func(r *rand.Rand) error) {
	t.Helper()
	for seed := range uint64(300) {
		if err := property(rand.New(rand.NewPCG(seed, 0))); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// spread returns the loads of the heaviest and the lightest bin, and the least that the heaviest could have.
func spread(weights []int64, bins int) (heaviest, lightest int64, bound float64) {
	loads, total := make([]int64, bins), int64(0)
	for i, bin := range shard.Balance(weights, bins) {
		loads[bin], total = loads[bin]+weights[i], total+weights[i]
	}
	return slices.Max(loads), slices.Min(loads), max(float64(total)/float64(bins), float64(slices.Max(weights)))
}

func TestBalance(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) error {
		weights, bins := make([]int64, 1+r.IntN(60)), 1+r.IntN(12)
		for i := range weights {
			weights[i] = 1 + r.Int64N(1<<r.IntN(20))
		}
		if !slices.Equal(shard.Balance(weights, bins), shard.Balance(slices.Clone(weights), bins)) {
			return fmt.Errorf("%v has two answers", weights)
		}
		if heaviest, lightest, bound := spread(weights, bins); heaviest-lightest > slices.Max(weights) || float64(heaviest) > 2*bound {
			return fmt.Errorf("%v in %d bins gives loads from %d to %d", weights, bins, lightest, heaviest)
		}
		return nil
	})
	if got := shard.Balance(make([]int64, 4), 2); !slices.Equal(got, []int{0, 1, 0, 1}) {
		t.Errorf("weightless units are not spread: %v", got)
	}
	if heaviest, _, _ := spread([]int64{30, 30, 20, 20, 20}, 2); heaviest != 60 {
		t.Errorf("heaviest first gives 70, and a swap 60: got %d", heaviest)
	}
}

// Durations in seconds, most of them short and a few very long.
var skews = map[string]func(*rand.Rand) float64{
	"lognormal": func(r *rand.Rand) float64 { return math.Exp(1.5 * r.NormFloat64()) },
	"pareto":    func(r *rand.Rand) float64 { return math.Pow(1-r.Float64(), -1/1.2) },
	"bimodal":   func(r *rand.Rand) float64 { return (1 + r.Float64()) * []float64{30, 1, 1, 1}[r.IntN(4)] },
}

// worstOf returns the most that the slowest of 8 shards is over the lower bound, in some suites.
func worstOf(suites, units int, draw func(*rand.Rand) float64) (worst float64) {
	for seed := range uint64(suites) {
		r, weights := rand.New(rand.NewPCG(seed, 0)), make([]int64, units)
		for i := range weights {
			weights[i] = int64(1e6 * draw(r))
		}
		heaviest, _, bound := spread(weights, 8)
		worst = max(worst, float64(heaviest)/bound)
	}
	return worst
}

func TestSkewedDurations(t *testing.T) {
	for name, draw := range skews {
		for _, units := range []int{100, 500, 3000} {
			if worst := worstOf(5, units, draw); worst > 1.05 {
				t.Errorf("%d %s units: the slowest shard takes %.3f of the lower bound", units, name, worst)
			}
		}
	}
}

func BenchmarkSkewedDurations(b *testing.B) {
	for _, name := range []string{"lognormal", "pareto", "bimodal"} {
		for _, units := range []int{40, 100, 1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", units), func(b *testing.B) {
				var worst float64
				for b.Loop() {
					worst = worstOf(20, units, skews[name])
				}
				b.ReportMetric(worst, "slowest/bound")
			})
		}
	}
}

// A plan may lack any of a suite's units and have others, and each shard may list them in its own order.
func TestEachUnitRunsOnce(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) error {
		var units, ran []string
		loads, count := map[string]shard.Load{}, 1+r.IntN(9)
		for i := range r.IntN(40) {
			name := fmt.Sprint(string([]rune("aZé\uffff😀")[r.IntN(5)]), i)
			if r.IntN(2) == 0 {
				loads[name] = shard.Load{Step: fmt.Sprint(r.IntN(2)), Micros: r.Int64N(1 << r.IntN(20))}
			}
			if r.IntN(4) > 0 {
				units = append(units, name)
			}
		}
		plan, digests := shard.New(loads, count), map[string]bool{}
		for i := range count {
			split, listed := shard.Split{Plan: shard.New(loads, count), Index: i + 1}, slices.Concat(units, units[:r.IntN(len(units)+1)])
			r.Shuffle(len(listed), func(a, b int) { listed[a], listed[b] = listed[b], listed[a] })
			ran, digests[split.Digest(listed)] = append(ran, split.Mine(listed)...), true
		}
		slices.Sort(ran)
		if slices.Sort(units); !slices.Equal(ran, units) || len(digests) != 1 || plan.Size() != len(loads) {
			return fmt.Errorf("of %q, %q ran, with %d digests", units, ran, len(digests))
		}
		return plan.Check(count)
	})
}

func TestDealingStartsWithTheLightest(t *testing.T) {
	plan := shard.Plan{{Micros: 9, Units: []string{"b"}}, {Micros: 1}, {Micros: 5}}
	for i, want := range [][]string{{"b", "d"}, {"a", "e"}, {"c"}} {
		if got := (shard.Split{Plan: plan, Index: i + 1}).Mine([]string{"e", "d", "c", "b", "a"}); !slices.Equal(got, want) {
			t.Errorf("shard %d has %q, want %q", i+1, got, want)
		}
	}
}

func TestDigestTellsSplitsApart(t *testing.T) {
	blank, seen := shard.Split{Plan: shard.Blank(2)}, map[string]string{}
	for name, digest := range map[string]string{
		"two units":     blank.Digest([]string{"a", "b"}),
		"one":           blank.Digest([]string{"a b"}),
		"two lists":     blank.Digest([]string{"a"}, []string{"b"}),
		"another count": shard.Split{Plan: shard.Blank(3)}.Digest([]string{"a", "b"}),
		"another turn":  shard.Split{Plan: shard.Plan{{Micros: 1}, {}}}.Digest([]string{"a", "b"}),
		"a known unit":  shard.Split{Plan: shard.Plan{{}, {Units: []string{"a"}}}}.Digest([]string{"a", "b"}),
	} {
		if seen[digest] != "" {
			t.Errorf("%s has the digest of %s", name, seen[digest])
		}
		seen[digest] = name
	}
}

func TestEachStepIsBalanced(t *testing.T) {
	plan := shard.New(map[string]shard.Load{"a1": {Step: "a", Micros: 10}, "a2": {Step: "a", Micros: 12}, "b1": {Step: "b", Micros: 22}, "b2": {Step: "b", Micros: 1}}, 2)
	if diff := cmp.Diff(shard.Plan{{Micros: 13, Units: []string{"a2", "b2"}}, {Micros: 32, Units: []string{"a1", "b1"}}}, plan); diff != "" {
		t.Error(diff)
	}
}

func TestWeigh(t *testing.T) {
	var timings []shard.Timing
	add := func(style result.Style, scope, file, name string, micros int64) {
		test := result.Test{Scope: scope, Path: strings.Split(name, "/"), Style: style}
		timings = append(timings, shard.Timing{Result: &result.Result{Test: test, File: file, Outcome: result.Passed}, Load: shard.Load{Micros: micros}})
	}
	add(result.StyleGo, "serial", "", "TestA", 100)
	add(result.StyleGo, "serial", "", "TestA/slow", 60)
	add(result.StyleGo, "serial", "", "TestA/slow/a/b", 50)
	add(result.StyleGo, "serial", "", "TestA/quick", 30)
	add(result.StyleGo, "parallel", "", "TestB", 1)
	add(result.StyleGo, "parallel", "", "TestB/x", 20)
	add(result.StyleGo, "parallel", "", "TestB/y", 20)
	add(result.StyleArrow, "shop.Cart", "", "adds", 3)
	add(result.StyleArrow, "shop.Cart$Empty", "", "total", 4)
	add(result.StyleSpace, "$id.js", "$id.js", "page", 5)
	add(result.StyleSpace, "$id.js", "$id.js", "page/loads", 6)
	picked := []rule.Selector{{Test: "TestA/slow"}, {Test: "TestB"}, {Test: "total"}}
	for want, choice := range map[string]shard.Choice{
		"map[$id.js:{ 11} parallel:{ 40} serial:{ 100} shop.Cart:{ 7}]": {},
		"map[$id.js:{ 11} parallel:{ 0} serial:{ 40} shop.Cart:{ 3}]":   {Selectors: picked},
		"map[$id.js:{ 0} parallel:{ 40} serial:{ 60} shop.Cart:{ 4}]":   {Selectors: picked, Only: true},
	} {
		if got := fmt.Sprint(shard.UnitLoads(timings, choice)); got != want {
			t.Errorf("%v:\n got %s\nwant %s", choice, got, want)
		}
	}
}
