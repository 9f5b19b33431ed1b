package triage_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/triage"

	"pgregory.net/rapid"
)

func when(condition bool, message string) string {
	if condition {
		return message
	}
	return ""
}

func after(names ...string) func(*world, triage.Conditions, ...string) string {
	return func(_ *world, _ triage.Conditions, before ...string) string {
		return when(!slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(before, name) }), "polluted")
	}
}

func raceIn(file string) string {
	return "WARNING: DATA RACE\nWrite at 0x00c0 by goroutine 8:\n  runtime.mapassign()\n      /go/src/runtime/map.go:1 +0x0\n" +
		"  shop/cart.(*Cart).Add()\n      /shop/cart/" + file + ":12 +0x4\n  shop/cart.Run()\n      /shop/cart/run.go:3 +0x4\n"
}

func summary(n triage.Note) string {
	words := []string{string(n.Classification)}
	for _, f := range n.Findings[min(1, len(n.Findings)):] {
		if f.Class != n.Classification {
			words = append(words, "and "+string(f.Class))
		}
	}
	return strings.Join(slices.Concat(words, n.Polluters, []string{"for", string(n.Owner.Role)}), " ")
}

func TestPlantedCauses(t *testing.T) {
	every := func(n int, message string) cause {
		return func(w *world, _ triage.Conditions, _ ...string) string { return when(w.calls%n == 0, message) }
	}
	either := func(a, b cause) cause {
		return func(w *world, c triage.Conditions, before ...string) string {
			return a(w, c, before...) + b(w, c, before...)
		}
	}
	under := func(holds func(triage.Conditions) bool) cause {
		return func(_ *world, c triage.Conditions, _ ...string) string { return when(holds(c), "boom") }
	}
	for name, c := range map[string]struct {
		fails cause
		want  string
	}{
		"a polluter":             {after("t3"), "state-leakage t3 for polluter"},
		"two together":           {after("t3", "t17"), "state-leakage t3 t17 for polluter"},
		"two, each enough":       {either(after("t3"), after("t17")), "state-leakage t17 t3 for polluter"},
		"a later polluter":       {after("t31"), "order-dependence t31 for polluter"},
		"one on each side":       {after("t3", "t31"), "order-dependence"},
		"a leak and a race":      {either(after("t3"), every(5, "timed out")), "state-leakage and internal-race t3 for polluter"},
		"a late value":           {every(7, "Timed out waiting for expect(x).toBe(1)"), "internal-race for test"},
		"a rare race":            {every(61, "no such file"), "internal-race for test"},
		"a wrong value":          {every(7, "expected 4, got 3\n    at listOnTimeout (timers.js:1)"), "internal-race for product"},
		"a data race":            {every(7, raceIn("cart.go")), "product-race for product"},
		"a data race, each time": {every(1, raceIn("cart.go")), "product-race for product"},
		"a data race that an earlier test reports": {func(_ *world, _ triage.Conditions, before ...string) string {
			return when(!slices.Contains(before, "t3"), raceIn("cart.go"))
		}, "product-race for product"},
		"a data race within the test":         {every(7, raceIn("cart_test.go")), "internal-race for test"},
		"a loop that always changes its list": {every(1, "ConcurrentModificationException"), "broken for test"},
		"nearly always":                       {func(w *world, _ triage.Conditions, _ ...string) string { return when(w.calls%40 != 0, "timeout") }, "internal-race for test"},
		"always":                              {every(1, "expected 4"), "broken for test"},
		"never":                               {every(1e9, ""), "unresolved for test"},
		"a time zone":                         {under(func(c triage.Conditions) bool { return c.Env["TZ"] == "Pacific/Pago_Pago" }), "environment for pipeline"},
		"this locale":                         {under(func(c triage.Conditions) bool { return c.Env["LANG"] != "en_US.UTF-8" }), "environment for pipeline"},
		"load":                                {under(func(c triage.Conditions) bool { return c.Load }), "internal-race for test"},
		"a test it needs": {func(w *world, c triage.Conditions, before ...string) string {
			return when(after("t3")(w, c, before...) == "", "no fixture")
		}, "order-dependence t3 for test"},
		"a load that adds up": {func(_ *world, _ triage.Conditions, before ...string) string {
			return when(len(before) > 10, "too many open files")
		}, "state-leakage for test"},
		"a polluter, a third of the time": {func(w *world, c triage.Conditions, before ...string) string {
			return when(w.random.IntN(3) == 0, after("t3")(w, c, before...))
		}, "state-leakage t3 for polluter"},
	} {
		if got := summary((&world{size: 40, subject: 20, fails: c.fails}).triage(t.Context(), triage.Brief{})); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASecondRunIsTheCauseOnlyIfNoOtherIsFound(t *testing.T) {
	second := func(w *world, _ triage.Conditions, _ ...string) string {
		return when(w.round > 0, "registered already")
	}
	w := &world{size: 3, subject: 1, fails: second}
	note := w.triage(t.Context(), triage.Brief{Repeat: 5})
	if got := summary(note); got != "state-leakage t1 for test" {
		t.Errorf("got %q", got)
	}
	if p, err := triage.Verify(t.Context(), w, pace, &note, triage.Sightings{}, 5); err != nil || p.Held {
		t.Errorf("with its note: %+v, %v", p, err)
	}
	for _, w.repeats = range []bool{true, false} {
		if p, err := triage.Verify(t.Context(), w, pace, nil, triage.Sightings{}, 5); err != nil || p.Held == w.repeats {
			t.Errorf("with no note, and repeats %t: %+v, %v", w.repeats, p, err)
		}
	}

	w = &world{size: 3, subject: 1, fails: func(w *world, c triage.Conditions, before ...string) string {
		return second(w, c) + after("t2")(w, c, before...)
	}}
	if got := summary(w.triage(t.Context(), triage.Brief{})); got != "order-dependence t2 for polluter" {
		t.Errorf("beside a polluter: got %q", got)
	}
}

func TestTheFewestRunsStillFindAPolluter(t *testing.T) {
	if got := summary((&world{size: 40, subject: 20, fails: after("t3")}).triage(t.Context(), triage.Brief{Repeat: 1})); got != "state-leakage t3 for polluter" {
		t.Error(got)
	}
}

func TestAPolluterAmongAThousandTakesThirteenRuns(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		polluter := fmt.Sprint("t", rapid.IntRange(0, 999).Draw(rt, "polluter"))
		note := (&world{size: 1001, subject: 1000, fails: after(polluter)}).triage(t.Context(), triage.Brief{})
		if !slices.Equal(note.Polluters, []string{polluter}) || note.BisectionRuns > 13 {
			rt.Fatalf("got %v in %d runs", note.Polluters, note.BisectionRuns)
		}
	})
}

// Chance can mislead any statistical test, so these are seeded, and bound how often it does.
func TestChanceSeldomMisleads(t *testing.T) {
	const worlds, mostWrong = 100, 3
	wrong := map[string]int{}
	for seed := range uint64(worlds) {
		random := rand.New(rand.NewPCG(seed, 6+chosenSeed()))
		for want, fails := range []func(*world, triage.Conditions, ...string) string{
			func(*world, triage.Conditions, ...string) string { return when(random.IntN(10) == 0, "timeout") },
			func(w *world, c triage.Conditions, before ...string) string {
				return when(random.IntN(2) == 0, after("t3")(w, c, before...))
			},
		} {
			right := []string{"internal-race for test", "state-leakage t3 for polluter"}[want]
			if summary((&world{size: 40, subject: 20, fails: fails}).triage(t.Context(), triage.Brief{})) != right {
				wrong[right]++
			}
		}
	}
	for right, n := range wrong {
		if n > mostWrong {
			t.Errorf("%d of %d were not %s", n, worlds, right)
		}
	}
}

func fingerprints(n int, pairs ...string) (all []map[string]string) {
	for i := range n {
		f := map[string]string{"timeZone": "UTC", "os": "linux", "kernel": fmt.Sprint(i % 2)}
		for pair := range slices.Chunk(pairs, 2) {
			f[pair[0]] = pair[1]
		}
		all = append(all, f)
	}
	return all
}

func TestHistoryLeadsTheWay(t *testing.T) {
	w := &world{size: 40, subject: 20, seedOnly: true, fails: func(_ *world, c triage.Conditions, before ...string) string {
		if c.Env["NODE_OPTIONS"] != "" {
			t.Error("a trial took a variable that can load code from history")
		}
		return when(c.Env["TZ"] == "Asia/Kathmandu" || c.Seed == "777" && len(before) > 0, "boom")
	}}
	seen := triage.Sightings{Failing: fingerprints(6, "timeZone", "Asia/Kathmandu", "env.NODE_OPTIONS", "-r"), Passing: fingerprints(20)}
	if n := w.triage(t.Context(), triage.Brief{Sightings: seen}); n.Classification != triage.Environment || n.Findings[0].Baseline.Failed == 0 || len(n.Differences) != 2 {
		t.Errorf("a recorded time zone: got %s, with %v", summary(n), n.Differences)
	}
	seen.Failing = fingerprints(6, "os", "windows")
	if n := w.triage(t.Context(), triage.Brief{Sightings: seen}); n.Classification != triage.Environment || !strings.Contains(n.Findings[0].Summary, "not confirmed") {
		t.Errorf("another system: got %v", n.Findings)
	}
	seen.Failing = fingerprints(1, "os", "windows")
	if n := w.triage(t.Context(), triage.Brief{Sightings: seen}); n.Classification != triage.Unresolved {
		t.Errorf("one failure on another system: got %v", n.Findings)
	}
	seen.Seed = "777"
	if n := w.triage(t.Context(), triage.Brief{Sightings: seen}); n.Classification != triage.OrderDependence || n.Findings[0].Conditions.Seed != "777" {
		t.Errorf("a recorded seed: got %v", n.Findings)
	}
}

func TestTheNextTriageStartsFromTheLast(t *testing.T) {
	w := &world{size: 1001, subject: 1000, fails: after("t3")}
	first := w.triage(t.Context(), triage.Brief{})
	if again := w.triage(t.Context(), triage.Brief{Earlier: &first}); summary(again) != summary(first) || again.BisectionRuns != 0 {
		t.Errorf("got %s, with %d runs of bisection", summary(again), again.BisectionRuns)
	}
}

func TestStoppingAnywhereGivesTheCauseOrNone(t *testing.T) {
	for _, fails := range []cause{after("t3"), after("t11"), after(), after("none"), drawing(triage.RandomSeed, 3)} {
		levers := []triage.Lever{triage.RandomSeed}
		whole := (&world{size: 12, subject: 8, fails: fails, levers: levers}).triage(t.Context(), triage.Brief{Repeat: 5})
		for at := 1; at <= whole.Runs; at += 2 {
			ctx, cancel := context.WithCancelCause(t.Context())
			w := &world{size: 12, subject: 8, fails: fails, levers: levers, stopAt: at, stop: func() { cancel(errors.New("SIGINT")) }}
			n := w.triage(ctx, triage.Brief{Repeat: 5})
			if n.Classification != triage.Unresolved && summary(n) != summary(whole) || n.Stopped != "SIGINT" || n.Runs != at-1 {
				t.Fatalf("at run %d: got %s after %d, stopped by %q", at, summary(n), n.Runs, n.Stopped)
			}
			if len(n.Polluters) > 0 && !n.MorePolluters && !strings.Contains(fmt.Sprint(n.SeedReplay), "among the rest") {
				t.Fatalf("at run %d: the note does not say that more polluters may remain", at)
			}
		}
	}
}

func TestVerify(t *testing.T) {
	verify := func(w *world, note *triage.Note) string {
		p, err := triage.Verify(t.Context(), w, pace, note, triage.Sightings{}, 0)
		return fmt.Sprint(p.Held, " ", p.Checks[0].Runs, " ", err)
	}
	baseline := func(runs, failed int, c triage.Conditions) *triage.Note {
		return &triage.Note{Findings: []triage.Finding{{Conditions: c, Baseline: triage.NewTally(runs, failed)}}}
	}
	fixed, leaky := &world{size: 40, subject: 20, seedOnly: true, fails: after("none")}, &world{size: 40, subject: 20, seedOnly: true, fails: after("t31")}
	for want, got := range map[string]string{
		"true 216 <nil>": verify(fixed, baseline(40, 2, triage.Conditions{})),
		"true 80 <nil>":  verify(fixed, baseline(80, 40, triage.Conditions{})),
		"true 676 <nil>": verify(fixed, &triage.Note{InSuite: triage.NewTally(40, 1)}),
		"true 100 <nil>": verify(fixed, nil),
		"true 10 <nil>":  verify(fixed, baseline(3, 3, triage.Conditions{Before: []triage.Ref{ref(31)}, Seed: "1"})),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for name, culprit := range map[string]int{"renamed": 99, "moved to after the test": 31} {
		note := baseline(3, 3, triage.Conditions{Before: []triage.Ref{ref(culprit)}, Workers: 1})
		note.Findings[0].Culprits = note.Findings[0].Conditions.Before
		if got := verify(leaky, note) + verify(fixed, note); !strings.HasPrefix(got, "false") || !strings.Contains(got, "true ") {
			t.Errorf("a polluter that was %s, with its leak and without: got %s", name, got)
		}
	}
	for seed := range 10 { // about half of which no longer put the polluter first
		if got := verify(leaky, baseline(3, 3, triage.Conditions{Before: []triage.Ref{ref(31)}, Seed: fmt.Sprint(100 + seed)})); got != "false 1 <nil>" {
			t.Errorf("a leak that is still there, with seed %d: got %s", 100+seed, got)
		}
	}
}

// Without a second look at each of several culprits, about 25 of these triages blame an innocent test too.
func TestALuckyPassSeldomBlamesAnInnocentTest(t *testing.T) {
	const worlds, mostWrong = 500, 10
	wrong := 0
	for seed := range uint64(worlds) {
		random := rand.New(rand.NewPCG(seed, chosenSeed()))
		halfOfTheTime := func(w *world, c triage.Conditions, before ...string) string {
			return when(random.IntN(2) == 0, after("t3")(w, c, before...))
		}
		note := (&world{size: 12, subject: 10, fails: halfOfTheTime}).triage(t.Context(), triage.Brief{})
		if len(note.Polluters) > 1 {
			wrong++
		}
	}
	if wrong > mostWrong {
		t.Errorf("%d of %d triages blamed an innocent test", wrong, worlds)
	}
}
