package triage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/triage"
)

// drawing returns a cause that fails one run in n, by a source of chance. Only the hash seed is steady if it is not set.
func drawing(source triage.Lever, n int) cause {
	return func(w *world, c triage.Conditions, _ ...string) string {
		seed, isSet := c.Seeds[source]
		switch {
		case !isSet && source == triage.HashSeed && !c.Fresh:
			seed = triage.SteadyHashSeed
		case !isSet:
			seed = w.random.Int()
		}
		return when(rand.New(rand.NewPCG(uint64(seed), uint64(w.subject))).IntN(n) == 0, "expected 4")
	}
}

func afterAny(names ...string) cause {
	return func(_ *world, _ triage.Conditions, before ...string) string {
		return when(slices.ContainsFunc(names, func(name string) bool { return slices.Contains(before, name) }), "polluted")
	}
}

var allLevers = []triage.Lever{triage.HashSeed, triage.RandomSeed, triage.IterationSeed, triage.UndoChanges}

func TestASeedIsFoundAndReplayed(t *testing.T) {
	for _, source := range []triage.Lever{triage.HashSeed, triage.RandomSeed, triage.IterationSeed} {
		for _, n := range []int{2, 15} {
			for subject := range 8 {
				w := &world{size: 8, subject: subject, levers: allLevers, fails: drawing(source, n)}
				note := w.triage(t.Context(), triage.Brief{})
				if note.Classification != triage.Randomness || note.Findings[0].Source != source {
					t.Fatalf("%s, 1 in %d, test %d: got %+v", source, n, subject, note.Findings)
				}
				if w.fails(w, note.Findings[0].Conditions) == "" {
					t.Errorf("%s, 1 in %d: the note's seed passes", source, n)
				}

				// A change that only moves the failure to other seeds is no fix.
				w.fails = func(w *world, c triage.Conditions, _ ...string) string {
					return when(c.Seeds[source] != note.Findings[0].Conditions.Seeds[source], drawing(source, n)(w, c))
				}
				if v, err := triage.Verify(t.Context(), w, pace, &note, triage.Sightings{}, 0); v.Held || err != nil {
					t.Errorf("%s, 1 in %d: verified: %v", source, n, err)
				}
			}
		}
	}
}

func TestARareDrawIsFoundInOneProcess(t *testing.T) {
	w := &world{size: 8, subject: 3, levers: allLevers, fails: drawing(triage.RandomSeed, 200)}
	if note := w.triage(t.Context(), triage.Brief{}); note.Classification != triage.Randomness || note.Runs > 60 {
		t.Errorf("got %s in %d starts", summary(note), note.Runs)
	}
}

func TestARaceIsSeldomTakenForAnythingElse(t *testing.T) {
	const worlds, mostWrong = 40, 2
	var wrong []string
	for _, percent := range []int{2, 20, 50, 80, 95} {
		for seed := range uint64(worlds) {
			w := &world{size: 10, subject: 5, levers: allLevers, random: rand.New(rand.NewPCG(seed, chosenSeed()))}
			w.fails = func(w *world, _ triage.Conditions, _ ...string) string {
				return when(w.random.IntN(100) < percent, "timeout")
			}
			if got := summary(w.triage(t.Context(), triage.Brief{})); got != "internal-race for test" {
				wrong = append(wrong, fmt.Sprint(percent, "%: ", got))
			}
		}
	}
	if len(wrong) > mostWrong {
		t.Errorf("got %q", wrong)
	}
}

var (
	mode  = triage.SharedState{Kind: triage.Global, Name: "units.MODE"}
	noise = triage.SharedState{Kind: triage.Global, Name: "units.CALLS"}
	cache = triage.SharedState{Kind: triage.File, Name: "cache.tmp"}
)

func leaksOf(n triage.Note) string {
	var words []string
	for _, leak := range n.Leaks {
		words = append(words, fmt.Sprint(leak.Name, " ", leak.Confirmed, " ", len(leak.Sites), " ", leak.Victims))
	}
	return strings.Join(words, "; ")
}

func TestTheLeakIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		world
		want, leaks string
	}{
		"among other changes": {
			world{fails: after("t3"), levers: allLevers, changes: map[string][]triage.SharedState{"t3": {mode, noise}, "t9": {noise}}},
			"state-leakage t3", "units.MODE true 1 []",
		},
		"with no way to undo it": {
			world{fails: after("t3"), changes: map[string][]triage.SharedState{"t3": {mode}}},
			"state-leakage t3", "units.MODE false 1 []",
		},
		"an import that the failure quotes": {
			world{
				fails: func(_ *world, _ triage.Conditions, before ...string) string {
					return when(slices.Contains(before, "t3"), "'xml.dom' is loaded, in json.py")
				},
				changes: map[string][]triage.SharedState{"t3": {{Kind: triage.Import, Name: "json"}, {Kind: triage.Import, Name: "xml.dom"}}},
			},
			"state-leakage t3", "xml.dom false 1 []",
		},
		"a file": {
			world{fails: after("t3"), levers: allLevers, changes: map[string][]triage.SharedState{"t3": {cache, noise}}},
			"state-leakage t3", "cache.tmp true 1 []",
		},
		"on both sides, with victims": {
			world{
				fails: afterAny("t3", "t5", "t31"), levers: allLevers, victims: map[string]string{"t7": "t5", "t8": "t1"},
				changes: map[string][]triage.SharedState{"t3": {mode}, "t5": {mode}, "t31": {mode}},
			},
			"state-leakage t5 t3 t31", "units.MODE true 3 [t7]",
		},
	} {
		c.size, c.subject = 40, 20
		note := c.triage(t.Context(), triage.Brief{})
		if got := summary(note); got != c.want+" for polluter" || leaksOf(note) != c.leaks || note.MorePolluters {
			t.Errorf("%s: got %q with %q, and more: %t", name, got, leaksOf(note), note.MorePolluters)
		}
	}
}

func TestAWatchedPolluterTakesNoBisection(t *testing.T) {
	w := &world{size: 201, subject: 200, fails: after("t57"), levers: allLevers, changes: map[string][]triage.SharedState{"t57": {mode}}}
	note := w.triage(t.Context(), triage.Brief{})
	if note.Runs > 13 || !strings.HasPrefix(note.Action, "t57 leaves units.MODE changed, at a.py:57.") {
		t.Errorf("after %d runs: %s", note.Runs, note.Action)
	}
}

func TestAPolluterThatAnotherTestCleansUpAfterIsFound(t *testing.T) {
	fails := func(_ *world, _ triage.Conditions, before ...string) string {
		return when(len(before) > 0 && before[len(before)-1] == "t3", "polluted")
	}
	if got := summary((&world{size: 9, subject: 6, fails: fails}).triage(t.Context(), triage.Brief{})); got != "order-dependence t3 for polluter" {
		t.Error(got)
	}
}

func TestASlowStartStillFitsTheBox(t *testing.T) {
	w := &world{size: 2, subject: 1, fails: after("t0"), cost: 3500 * time.Millisecond, box: 30 * time.Second}
	if got := summary(w.triage(t.Context(), triage.Brief{})); got != "state-leakage t0 for polluter" {
		t.Error(got)
	}
}

func TestNoTestIsBlamedForWhatOutlivesTheProcess(t *testing.T) {
	spoiled := false
	w := &world{size: 9, subject: 6, fails: func(_ *world, _ triage.Conditions, before ...string) string {
		spoiled = spoiled || slices.Contains(before, "t3")
		return when(spoiled, "the row exists")
	}}
	note := w.triage(t.Context(), triage.Brief{})
	if summary(note) != "state-leakage for test" || !strings.Contains(note.Findings[0].Summary, "outside the project") {
		t.Errorf("got %s: %+v", summary(note), note.Findings)
	}
}

func TestWhatAddsUpInAProcessIsNoRace(t *testing.T) {
	w := &world{size: 3, subject: 1, fails: func(w *world, _ triage.Conditions, _ ...string) string { return when(w.round >= 50, "full") }}
	if note := w.triage(t.Context(), triage.Brief{}); note.Classification != triage.Unresolved {
		t.Errorf("got %+v", note.Findings)
	}
}

func TestTheNoteListsOnlyOrdersThatRan(t *testing.T) {
	for stuck, want := range map[bool]bool{true: false, false: true} {
		note := (&world{size: 5, subject: 0, stuck: stuck, fails: after("none")}).triage(t.Context(), triage.Brief{Repeat: 5})
		text := strings.Join(note.SeedReplay, " ")
		if strings.Contains(text, "shuffled") != want || strings.Contains(text, "ran last") != want || strings.Contains(text, "right after") != want {
			t.Errorf("where tests are stuck (%t): %s", stuck, text)
		}
	}
}

func TestDrawsThatTheProjectSeedsOnceAreRandomness(t *testing.T) {
	w := &world{size: 3, subject: 1, levers: allLevers, fails: func(w *world, c triage.Conditions, _ ...string) string {
		if _, isSet := c.Seeds[triage.RandomSeed]; isSet {
			return drawing(triage.RandomSeed, 100)(w, c)
		}
		return when(w.round%97 == 60, "expected 4")
	}}
	if note := w.triage(t.Context(), triage.Brief{}); note.Classification != triage.Randomness || len(note.Findings) != 1 {
		t.Errorf("got %+v", note.Findings)
	}
}

func TestARaceInATestThatCannotRunTwiceIsMeasuredInFreshProcesses(t *testing.T) {
	w := &world{size: 3, subject: 1, fails: func(w *world, _ triage.Conditions, _ ...string) string {
		return when(w.round > 0, "registered already") + when(w.trials == 2 || w.trials%37 == 0, "timeout")
	}}
	note := w.triage(t.Context(), triage.Brief{})
	if summary(note) != "internal-race for test" || note.InProcess.Runs > 0 {
		t.Errorf("got %+v", note.Findings)
	}
}
