package hunt_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/hunt"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const usualBudget = 10 * time.Minute

func everyKind() *suite {
	s := newSuite()
	s.add("a", "early victim", expects("mode", 0)).add("a", "healthy", healthy).add("a", "broken", broken)
	s.add("a", "polluter", sets("mode", 1)).add("a", "late victim", expects("mode", 0))
	s.add("b", "setter", sets("folder", 1)).add("b", "brittle", expects("folder", 1))
	s.add("b", "logs once", failsAgain("log")).add("b", "unordered", failsWithSeeds(3)).add("b", "rare", failsAtRate(0.02))
	s.add("c", "dated", func(p *process) bool { return p.Env["TZ"] != "Pacific/Kiritimati" })
	return s
}

func TestEveryKindOfFlakeIsFound(t *testing.T) {
	s := everyKind()
	haul := s.hunt(t, s.assignment(time.Hour))

	want := map[string]string{
		"early victim": "order-dependence [polluter]",
		"late victim":  "state-leakage [polluter]",
		"brittle":      "order-dependence [setter]",
		"logs once":    "state-leakage [logs once]",
		"unordered":    "randomness []",
		"rare":         "internal-race []",
		"dated":        "environment []",
	}
	if diff := cmp.Diff(want, found(haul)); diff != "" {
		t.Error(diff)
	}
	if haul.Stopped != "" || len(haul.Failing) != 1 || haul.Failing[0].Path[0] != "broken" {
		t.Errorf("it was stopped by %q, and says that %v always fail", haul.Stopped, haul.Failing)
	}

	// The two victims can fail an ordinary run and share a fix, so they come first, and together.
	first, second, third := haul.Finds[0], haul.Finds[1], haul.Finds[2]
	if !strings.HasSuffix(first.Note.Test.Path[0], "victim") || second.Rank != 1 || third.Rank != 2 {
		t.Errorf("the list starts with %v, and the next ranks are %d and %d", first.Note.Test, second.Rank, third.Rank)
	}
}

func TestWhatOnlyAHuntsRepeatsFailIsNotFlaky(t *testing.T) {
	s := newSuite()
	s.add("a", "overflows", failsFromRun("list", 7)).add("a", "overflows late", failsFromRun("long list", 400))
	s.add("a", "seeded", drawsSeeded("numbers", 2)).add("a", "seeded, and mostly right", drawsSeeded("other numbers", 20))
	s.add("a", "passes only when repeated", func(p *process) bool { return p.round > 0 })
	s.add(fileWithSharedSetUp, "uses its set-up up", failsAgain("stock"))
	s.add(fileWithSharedSetUp, "rare", failsAtRate(0.01))
	s.add(fileWithSharedSetUp, "victim", func(p *process) bool { return p.round == 0 && p.state["mode"] == 0 })
	s.add(fileWithSharedSetUp, "cleaner", sets("mode", 0)).add(fileWithSharedSetUp, "polluter", sets("mode", 1))

	haul := s.hunt(t, s.assignment(time.Hour))
	want := map[string]string{"rare": "internal-race []", "victim": "order-dependence [polluter]"}
	if diff := cmp.Diff(want, found(haul)); diff != "" {
		t.Error(diff)
	}
	if len(haul.Unrepeatable) != 5 || len(haul.Failing) != 1 || len(haul.Unconfirmed) > 0 {
		t.Errorf("%v are unrepeatable, %v always fail, and %v are unconfirmed", haul.Unrepeatable, haul.Failing, haul.Unconfirmed)
	}
}

func TestAVictimThatAlsoFailsItsSecondRunGetsItsPolluter(t *testing.T) {
	s := newSuite().add("a", "logs once", failsAgain("log")).add("a", "cleaner 1", sets("mode", 0))
	s.add("a", "victim", func(p *process) bool { return p.round == 0 && p.state["mode"] == 0 })
	s.add("a", "cleaner 2", sets("mode", 0)).add("a", "polluter", sets("mode", 1))

	want := map[string]string{"logs once": "state-leakage [logs once]", "victim": "order-dependence [polluter]"}
	if diff := cmp.Diff(want, found(s.hunt(t, s.assignment(usualBudget)))); diff != "" {
		t.Error(diff)
	}
}

func TestAPolluterIsFoundBetweenItsCleaners(t *testing.T) {
	s := newSuite()
	s.add("a", "cleaner 1", sets("mode", 0)).add("a", "polluter", sets("mode", 1)).add("a", "cleaner 2", sets("mode", 0))
	s.add("b", "cleaner 3", sets("mode", 0)).add("b", "victim", expects("mode", 0)).add("b", "cleaner 4", sets("mode", 0))

	got := found(s.hunt(t, s.assignment(usualBudget)))
	if diff := cmp.Diff(map[string]string{"victim": "order-dependence [polluter]"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVictimsAreFoundInASuiteWhereEveryTestCleansUp(t *testing.T) {
	for name, c := range map[string]struct {
		canWatch bool
		victims  []string
	}{
		"from what is watched": {canWatch: true, victims: []string{"f7 t5"}},
		// The first of these follows the polluter in the usual order.
		"from a first victim": {victims: []string{"f10 t0", "f2 t3", "f7 t5", "f7 t8"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSuite()
			s.canWatch = c.canWatch
			s.start = 200 * time.Millisecond
			s.each = 10 * time.Millisecond
			for i := range 20 {
				file := fmt.Sprint("f", i)
				if i == 10 {
					s.add("leaky", "polluter", sets("mode", 1))
				}
				s.addMany(file, file+" t", 10, func(j int) behaviour {
					isVictim := slices.Contains(c.victims, fmt.Sprint(file, " t", j))
					return func(p *process) bool {
						defer sets("mode", 0)(p)
						return !isVictim || p.state["mode"] == 0
					}
				})
			}

			got := slices.Sorted(maps.Keys(found(s.hunt(t, s.assignment(usualBudget)))))
			if !slices.Equal(got, c.victims) {
				t.Errorf("it found %q", got)
			}
			if s.triages != 1 {
				t.Errorf("it made %d triages", s.triages)
			}
		})
	}
}

func TestFiftyFindsOfOneCauseShareATriage(t *testing.T) {
	for name, c := range map[string]struct {
		body func(i int) behaviour
		want func(name string) string
	}{
		"victims of one leak": {
			body: func(int) behaviour { return expects("mode", 0) },
			want: func(string) string { return "order-dependence [polluter]" },
		},
		"tests that fail on a second run": {
			body: func(i int) behaviour { return failsAgain(fmt.Sprint(i)) },
			want: func(name string) string { return "state-leakage [" + name + "]" },
		},
		"tests that fail with different seeds": {
			body: func(i int) behaviour { return failsWithSeeds(2 + i%2) },
			want: func(string) string { return "randomness []" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSuite()
			s.start = 4 * time.Second
			want := map[string]string{}
			for _, name := range s.addMany("a", "t", 50, c.body) {
				want[name] = c.want(name)
			}
			s.add("b", "polluter", sets("mode", 1))

			if diff := cmp.Diff(want, found(s.hunt(t, s.assignment(usualBudget)))); diff != "" {
				t.Error(diff)
			}
			if s.triages != 1 {
				t.Errorf("it made %d triages", s.triages)
			}
		})
	}
}

func TestClassesThatNeedTheirFilesFirstTestShareATriage(t *testing.T) {
	s := newSuite()
	s.start = 5 * time.Second
	for _, file := range []string{"a", "b", "c", "d"} {
		s.add(file, "connects "+file, sets("connected", 1))
		for i := range 15 {
			s.add(file, fmt.Sprint(file, i), expects("connected", 1))
			added := &s.tests[len(s.tests)-1]
			added.Path = []string{"Class", added.Path[0]}
		}
	}

	haul := s.hunt(t, s.assignment(usualBudget))
	explained := slices.DeleteFunc(haul.Finds, func(f hunt.Find) bool { return !f.Note.Findings[0].Needs })
	if len(explained) != 60 || s.triages != 1 {
		t.Errorf("it explained %d finds with %d triages", len(explained), s.triages)
	}
}

func TestASlowRunnerGoesOnWithTheSeedsThatFind(t *testing.T) {
	s := newSuite()
	s.start = 20 * time.Second
	s.addMany("a", "t", 4, func(i int) behaviour { return failsWithSeeds([]int{1, 2, 3, 5}[i]) })
	if finds := found(s.hunt(t, s.assignment(usualBudget))); len(finds) != 4 {
		t.Errorf("it found %v", finds)
	}
}

func TestAFindWithNoTimeForItsTriageCanBeVerified(t *testing.T) {
	s := newSuite().add("a", "victim", expects("mode", 0)).add("a", "polluter", sets("mode", 1))
	s.start = time.Minute
	haul := s.hunt(t, s.assignment(usualBudget))
	if len(haul.Finds) != 1 || haul.Stopped != "the budget" || s.elapsed > usualBudget {
		t.Fatalf("after %s it has %+v", s.elapsed, haul)
	}

	note := haul.Finds[0].Note
	finding := note.Findings[0]
	if note.Classification != triage.Unresolved || finding.Conditions.String() != "after polluter" || finding.Baseline.Failed == 0 {
		t.Errorf("its note is %s, with the finding %+v", note.Classification, finding)
	}
}

func TestAFindIsNeverSaidNotToPass(t *testing.T) {
	s := newSuite().add("a", "setter", sets("folder", 1)).add("a", "brittle", expects("folder", 1))
	s.addMany("b", "t", 30, func(int) behaviour { return healthy })
	s.timeBox = 3 * s.start
	finds := s.hunt(t, s.assignment(time.Hour)).Finds
	if len(finds) != 1 || !strings.Contains(finds[0].Note.Findings[0].Summary, "and passed in") {
		t.Fatalf("it found %+v", finds)
	}
}

func TestAnInterruptedHuntGivesWhatItHas(t *testing.T) {
	s := everyKind()
	ctx, cancel := context.WithCancelCause(t.Context())
	s.afterRun = func() {
		if s.elapsed > 15*time.Second {
			cancel(errors.New("SIGINT"))
		}
	}
	haul, err := hunt.Run(ctx, s, s.assignment(usualBudget))
	if err != nil || haul.Stopped != "SIGINT" || found(haul)["late victim"] == "" || s.elapsed > 17*time.Second {
		t.Errorf("after %s it has %v, stopped by %q, with the error %v", s.elapsed, found(haul), haul.Stopped, err)
	}
}

func TestAHuntGoesOnPastAHangAndACrash(t *testing.T) {
	s := newSuite()
	s.add("a", "hangs", func(p *process) bool { p.hung = true; return true }).add("a", "healthy", healthy)
	s.add("a", "crashes", func(p *process) bool { p.crashed = true; return true })
	s.add("b", "victim", expects("mode", 0)).add("b", "polluter", sets("mode", 1))

	haul := s.hunt(t, s.assignment(usualBudget))
	if diff := cmp.Diff(map[string]string{"victim": "order-dependence [polluter]"}, found(haul)); diff != "" {
		t.Error(diff)
	}
	if len(haul.Warnings) != 2 || !strings.Contains(haul.Warnings[0], "hangs (a) was left out") {
		t.Errorf("it warns: %q", haul.Warnings)
	}
}

func TestASuiteTooSlowForTheBudgetIsHuntedInPart(t *testing.T) {
	s := newSuite().add("a", "logs once", failsAgain("log"))
	s.addMany("a", "t", 500, func(int) behaviour { return healthy })
	s.each = 2 * time.Second

	haul := s.hunt(t, s.assignment(usualBudget))
	saysSo := len(haul.Warnings) == 1 && strings.Contains(haul.Warnings[0], "too slow for the budget")
	if found(haul)["logs once"] == "" || !saysSo || s.elapsed > usualBudget {
		t.Errorf("after %s it has %v, and warns: %q", s.elapsed, found(haul), haul.Warnings)
	}
}

func TestASuiteThatCannotRunIsAnError(t *testing.T) {
	s := newSuite().add("a", "crashes", func(p *process) bool { p.crashed = true; return true })
	_, err := hunt.Run(t.Context(), s, s.assignment(usualBudget))
	if !errors.Is(err, hunt.ErrNoTestRan) || !strings.Contains(err.Error(), "the runner crashed") {
		t.Errorf("got %v", err)
	}
}

func TestShardsFindEachFlakeOnce(t *testing.T) {
	want := []string{"brittle", "dated", "early victim", "late victim", "logs once", "rare", "unordered"}
	for _, count := range []int{3, 20} {
		var got []string
		for index := 1; index <= count; index++ {
			s := everyKind()
			assignment := s.assignment(time.Hour)
			assignment.Wanted = hunt.WantedBy(result.Shard{Index: index, Count: count}, s.tests)
			got = slices.AppendSeq(got, maps.Keys(found(s.hunt(t, assignment))))
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%d shards found %q", count, got)
		}
	}
}

// drawSuite returns a suite whose tests are named for their kinds. Those that start with "steady" never change their outcome.
func drawSuite(t *rapid.T, kinds map[string]behaviour) *suite {
	s := newSuite()
	s.start = time.Duration(rapid.IntRange(2, 30).Draw(t, "seconds to start")) * time.Second
	s.each = time.Duration(rapid.IntRange(50, 500).Draw(t, "milliseconds a test")) * time.Millisecond
	drawn := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))), 1, 12).Draw(t, "kinds")
	for i, kind := range drawn {
		s.add(fmt.Sprint("file", i/4), fmt.Sprint(kind, " ", i), kinds[kind])
	}
	return s
}

func TestASteadyTestIsNeverCalledFlaky(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSuite(t, map[string]behaviour{
			"steady pass":     healthy,
			"steady failure":  broken,
			"steady polluter": sets("mode", 1),
			"steady cleaner":  sets("mode", 0),
			"steady crash":    func(p *process) bool { p.crashed = true; return false },
			"steady overflow": func(p *process) bool { return p.round < 5 },
			"victim":          expects("mode", 0),
			"brittle":         expects("mode", 1),
			"race":            failsAtRate(0.3),
			"second run":      failsAgain("log"),
			"hang":            func(p *process) bool { p.hung = p.state["mode"] == 1; return true },
		})
		haul, _ := hunt.Run(context.Background(), s, s.assignment(usualBudget))
		for name := range found(haul) {
			if strings.HasPrefix(name, "steady") {
				t.Errorf("%s is called flaky", name)
			}
		}
		if s.elapsed > usualBudget {
			t.Errorf("it took %s", s.elapsed)
		}
	})
}

func TestAnOutageMakesNoTestFlaky(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := time.Duration(rapid.IntRange(0, 300).Draw(t, "start of the outage")) * time.Second
		until := from + time.Duration(rapid.IntRange(1, 400).Draw(t, "its length"))*time.Second
		s := drawSuite(t, map[string]behaviour{
			"healthy":        healthy,
			"broken":         broken,
			"uses a service": func(p *process) bool { return p.suite.elapsed < from || p.suite.elapsed > until },
		})
		if finds := found(s.hunt(t, s.assignment(usualBudget))); len(finds) > 0 {
			t.Errorf("it found %v", finds)
		}
	})
}
