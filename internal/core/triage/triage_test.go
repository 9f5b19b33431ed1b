package triage_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"

	"pgregory.net/rapid"
)

// A world is a suite with a planted cause. Its subject is the test at a position, and the others are named by theirs.
type world struct {
	size, subject int
	// fails returns the subject's message, or "", given the tests that ran before it.
	fails func(w *world, c triage.Conditions, before ...string) string
	calls int
	// repeats means that its command is like go test -count=2.
	repeats bool
	random  *rand.Rand
	// stop is called at a number of calls.
	stopAt int
	stop   func()
}

func ref(i int) triage.Ref { return triage.Ref{Path: []string{fmt.Sprint("t", i)}} }

func number(r triage.Ref) int { n, _ := strconv.Atoi(r.Path[0][1:]); return n }

func (w *world) Try(_ context.Context, c triage.Conditions) (o triage.Observation, _ error) {
	tests := slices.Concat(c.Before, []triage.Ref{ref(w.subject)}, c.After)
	if c.Suite {
		tests = nil
		for i := range w.size {
			tests = append(tests, ref(i))
		}
	}
	tests = slices.DeleteFunc(tests, func(r triage.Ref) bool { return number(r) >= w.size })
	slices.SortFunc(tests, func(a, b triage.Ref) int { return number(a) - number(b) })
	if c.Seed != "" { // as under Go, where the seed decides and a subset keeps its order
		place := func(r triage.Ref) int { return int(crc32.ChecksumIEEE([]byte(c.Seed+r.Path[0])) * 2654435761 >> 8) }
		slices.SortFunc(tests, func(a, b triage.Ref) int { return place(a) - place(b) })
	}
	i := slices.IndexFunc(tests, func(r triage.Ref) bool { return r.Path[0] == ref(w.subject).Path[0] })
	o.Earlier, o.Later, o.Outcome = tests[:i], tests[i+1:], result.Passed
	o.Repeats = w.repeats
	var before []string
	for _, r := range o.Earlier {
		before = append(before, r.Path[0])
	}
	if w.calls++; w.calls == w.stopAt {
		w.stop()
	}
	if message := w.fails(w, c, before...); message != "" {
		o.Outcome, o.Failures = result.Failed, []result.Failure{{Message: message}}
	}
	return o, nil
}

func (*world) Command(triage.Conditions) []string { return nil }

var pace = triage.Pace{Now: func() time.Time { return time.Time{} }, Report: func(triage.Progress) {}}

func (w *world) triage(ctx context.Context, plan triage.Brief) triage.Note {
	plan.Pace, plan.Test, plan.Repeat, plan.Shuffles, plan.Box = pace, ref(w.subject), cmp.Or(plan.Repeat, 100), 15, time.Hour
	w.random = rand.New(rand.NewPCG(1, 2)) // A single triage can be unlucky, so its luck is always the same.
	if plan.Here == nil {
		plan.Here = map[string]string{"timeZone": "UTC", "cpus": "8", "os": "linux"}
	}
	note, err := triage.Run(ctx, w, plan)
	if err != nil {
		panic(err)
	}
	return note
}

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
	type cause = func(w *world, c triage.Conditions, before ...string) string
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
		"a rare race":            {every(60, "no such file"), "internal-race for test"},
		"a wrong value":          {every(7, "expected 4, got 3\n    at listOnTimeout (timers.js:1)"), "product-race for product"},
		"a data race":            {every(7, "WARNING: DATA RACE"), "product-race for product"},
		"a data race, each time": {every(1, "WARNING: DATA RACE"), "product-race for product"},
		"a data race that an earlier test reports": {func(_ *world, _ triage.Conditions, before ...string) string {
			return when(!slices.Contains(before, "t3"), "WARNING: DATA RACE")
		}, "product-race for product"},
		"a loop that always changes its list": {every(1, "ConcurrentModificationException"), "broken for test"},
		"nearly always":                       {func(w *world, _ triage.Conditions, _ ...string) string { return when(w.calls%40 != 0, "timeout") }, "internal-race for test"},
		"always":                              {every(1, "expected 4"), "broken for test"},
		"never":                               {every(1e9, ""), "unresolved for test"},
		"a time zone":                         {under(func(c triage.Conditions) bool { return c.Env["TZ"] == "Pacific/Pago_Pago" }), "environment for pipeline"},
		"this locale":                         {under(func(c triage.Conditions) bool { return c.Env["LANG"] != "en_US.UTF-8" }), "environment for pipeline"},
		"load":                                {under(func(c triage.Conditions) bool { return c.Load }), "environment for pipeline"},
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

func TestASecondRunCountsWhereTheCommandMakesOne(t *testing.T) {
	for repeats, want := range map[bool]string{true: "state-leakage for test", false: "unresolved for test"} {
		w := &world{size: 3, subject: 1, repeats: repeats, fails: func(_ *world, c triage.Conditions, _ ...string) string { return when(c.Twice, "registered already") }}
		note := w.triage(t.Context(), triage.Brief{Repeat: 5})
		if got := summary(note); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, n := range []*triage.Note{&note, nil} {
			if p, err := triage.Verify(t.Context(), w, pace, n, triage.Sightings{}, 5); err != nil || p.Held == repeats {
				t.Errorf("with repeats %t: %+v, %v", repeats, p, err)
			}
		}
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
	const worlds, mostWrong = 100, 9 // Over many seeds, about 2 in 100 are wrong.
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
	w := &world{size: 40, subject: 20, fails: func(_ *world, c triage.Conditions, before ...string) string {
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

func TestStoppingAnywhereGivesAnUnresolvedNote(t *testing.T) {
	for _, fails := range []func(*world, triage.Conditions, ...string) string{after("t3"), after("t31"), after(), after("none")} {
		for at := 1; at <= (&world{size: 40, subject: 20, fails: fails}).triage(t.Context(), triage.Brief{}).Runs; at += 3 {
			ctx, cancel := context.WithCancelCause(t.Context())
			n := (&world{size: 40, subject: 20, fails: fails, stopAt: at, stop: func() { cancel(errors.New("SIGINT")) }}).triage(ctx, triage.Brief{})
			if n.Classification != triage.Unresolved || n.Stopped != "SIGINT" || n.Runs != at-1 {
				t.Fatalf("at run %d: got %s after %d, stopped by %q", at, n.Classification, n.Runs, n.Stopped)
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
	fixed, leaky := &world{size: 40, subject: 20, fails: after("none")}, &world{size: 40, subject: 20, fails: after("t31")}
	for want, got := range map[string]string{
		"true 59 <nil>":  verify(fixed, baseline(40, 2, triage.Conditions{})),
		"true 80 <nil>":  verify(fixed, baseline(80, 40, triage.Conditions{})),
		"true 119 <nil>": verify(fixed, &triage.Note{InSuite: triage.NewTally(40, 1)}),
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
		if got := verify(leaky, note) + verify(fixed, note); !strings.HasPrefix(got, "false") || !strings.HasSuffix(got, "true 10 <nil>") {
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
