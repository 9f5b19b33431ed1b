package store_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/store"
	"sickbay/internal/server/store/storetest"
)

func dayNumber(n int) time.Time { return time.Date(2030, 1, 1+n, 0, 0, 0, 0, time.UTC) }

func testID(name string) string { return result.Test{Path: []string{name}}.ID() }

// selfCheckingPart returns a part of the suite shop in which each result's detail, and its duration, repeat its name.
// Those are stored by position, so a result that is read under another name shows.
func selfCheckingPart(run string, day int, names ...string) *partfile.Part {
	origin := result.Origin{Suite: "shop", Run: run, Started: dayNumber(day)}
	p := &partfile.Part{Version: partfile.Version, Head: partfile.Head{ID: run, Origin: origin, Received: dayNumber(day)}}
	for _, name := range names {
		attempt := partfile.Attempt{Outcome: result.Passed, Attachments: []string{name}}
		p.Results = append(p.Results, partfile.Result{
			Case:    result.Case{Path: []string{name}},
			Outcome: result.Passed,
			Micros:  int64(len(name)),
			Detail:  &partfile.Detail{Attempts: []partfile.Attempt{attempt}},
		})
	}
	return p
}

func upload(ctx context.Context, s *store.Store, p *partfile.Part) error {
	return store.UntilConsistent(ctx, func(ctx context.Context) error {
		packed, err := s.Pack(ctx, p)
		if err != nil {
			return err
		}
		return add(ctx, s, packed)
	})
}

// expire deletes the runs of the days before one, and frees their cases.
func expire(ctx context.Context, s *store.Store, day int) error {
	if _, _, err := s.Prune(ctx, "shop", dayNumber(day), 1000); err != nil {
		return err
	}
	return s.FreeCases(ctx, "shop")
}

// readRuns returns the sorted names in each run of selfCheckingParts. It fails for a result under another's name.
func readRuns(ctx context.Context, s *store.Store) (map[string][]string, error) {
	runs := map[string][]string{}
	for p, err := range s.Parts(ctx, store.Query{Suite: "shop"}) {
		if err != nil {
			return nil, err
		}
		whole, err := s.Whole(ctx, p)
		if err != nil {
			return nil, err
		}
		names := []string{}
		for _, r := range whole.Results {
			if sent := r.Detail.Attempts[0].Attachments[0]; r.Path[0] != sent || r.Micros != int64(len(sent)) {
				return nil, fmt.Errorf("in run %s, the result of %s is read as %s", p.Run, sent, r.Path[0])
			}
			names = append(names, r.Path[0])
		}
		slices.Sort(names)
		runs[p.Run] = names
	}
	return runs, nil
}

func catalogNames(tb testing.TB, s *store.Store) string {
	tb.Helper()
	catalog, err := s.Catalog(tb.Context(), "shop")
	check(tb, err)
	var names []string
	for _, c := range catalog.Cases {
		names = append(names, c.Path[0]+c.Params+strings.Join(c.Tags, ""))
	}
	return strings.Join(names, " ")
}

func TestFreeingKeepsWhatIsMentioned(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		s := storetest.Open(t, database(t))
		old := selfCheckingPart("old", 0, strings.Fields("gone ruled family family labelled noted alarmed former present kept")...)
		old.Results[2].Params = "[1]"
		old.Results[3].Params = "[2]"
		old.Results[9].Tags = []string{"@critical"}
		check(t, upload(ctx, s, old))
		slow := selfCheckingPart("slow", 0, "kept")
		slow.Results[0].Tags = []string{"@slow"}
		check(t, upload(ctx, s, slow))
		check(t, upload(ctx, s, selfCheckingPart("new", 5, "kept")))

		check(t, s.Write(ctx, func(w store.Writer) error {
			suite, err := w.LockSuite(ctx, "shop")
			check(t, err)
			suite.Protection = &rule.Protection{Tags: []string{"@critical"}, Days: 3}
			check(t, w.SaveSuite(ctx, suite))
			for _, name := range []string{"ruled", "family"} {
				check(t, w.SaveRule(ctx, model.Rule{ID: "q-" + name, Suite: "shop", Target: model.Target{TestID: testID(name)}}))
			}
			_, err = w.SetLabel(ctx, "shop", testID("labelled"), "slow", true)
			check(t, err)
			check(t, w.AddTriage(ctx, model.Triage{ID: "n-1", Suite: "shop", TestID: testID("noted")}))
			var alarm model.Alarm
			alarm.ID = testID("alarmed")
			check(t, w.SaveWatch(ctx, "shop", store.Watch{Watch: model.Watch{Alarms: []model.Alarm{alarm}}}))
			return w.SaveRenames(ctx, "shop", model.Renames{testID("former"): {ID: testID("present")}})
		}))
		check(t, expire(ctx, s, 1))

		const want = "ruled family[1] labelled noted alarmed former present kept@critical kept"
		if got := catalogNames(t, s); got != want {
			t.Errorf("the catalog has %q, want %q", got, want)
		}
	})
}

func TestWorkThatWasNumberedBeforeAFreeingFails(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		location := database(t)
		server := storetest.Open(t, location)
		other := storetest.Open(t, location)
		check(t, upload(t.Context(), server, selfCheckingPart("a", 0, "login", "cart")))
		check(t, upload(t.Context(), server, selfCheckingPart("b", 5, "cart")))

		packed, err := server.Pack(t.Context(), selfCheckingPart("c", 6, "login"))
		check(t, err)
		read := store.InOneHistory(t.Context())
		_, err = server.Catalog(read, "shop")
		check(t, err)
		check(t, expire(t.Context(), other, 1))

		if err := add(t.Context(), server, packed); refusal.GroundOf(err) != refusal.GroundUnavailable {
			t.Errorf("the upload that was under way gave %v", err)
		}
		if _, err := readRuns(read, server); refusal.GroundOf(err) != refusal.GroundUnavailable {
			t.Errorf("the read that was under way gave %v", err)
		}
		holds(t, server, "shop", "b: cart")
	})
}

func TestSweepsAreADayApart(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := storetest.Open(t, storetest.SQLite(t))
	check(t, s.SweepCases(ctx, "shop", dayNumber(0)))
	check(t, s.AddCases(ctx, "shop", []result.Case{{Path: []string{"unused"}}}))

	check(t, s.SweepCases(ctx, "shop", dayNumber(0).Add(time.Hour)))
	if got := catalogNames(t, s); got != "unused" {
		t.Errorf("an hour later, the catalog has %q", got)
	}
	check(t, s.SweepCases(ctx, "shop", dayNumber(1)))
	if got := catalogNames(t, s); got != "" {
		t.Errorf("a day later, the catalog has %q", got)
	}
}

// Two servers take random steps in turn, and each must then read just what a plain map of the kept runs has.
func TestFreeingAgainstAModel(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		for seed := range uint64(3) {
			location := database(t)
			w := &randomWalk{T: t, random: rand.New(rand.NewPCG(seed, 0)), runs: map[string][]string{}, days: map[string]int{}}
			for range 2 {
				server := storetest.Open(t, location)
				server.LimitCases(walkLimit)
				w.servers = append(w.servers, server)
			}
			for w.day = range 80 {
				w.step()
				w.compare(seed)
			}
		}
	})
}

const walkLimit = 25

type randomWalk struct {
	*testing.T
	random  *rand.Rand
	servers []*store.Store
	day     int
	// runs has the names in each kept run, and days has when it came.
	runs map[string][]string
	days map[string]int
	// late is a part that was packed at an earlier step, and is yet to be added.
	late       *partfile.Part
	latePacked *store.Packed
}

func (w *randomWalk) server() *store.Store { return w.servers[w.random.IntN(len(w.servers))] }

func (w *randomWalk) step() {
	ctx := w.Context()
	switch choice := w.random.IntN(10); {
	case choice < 5:
		part := w.newPart()
		w.noteIfStored(part, upload(ctx, w.server(), part))
	case choice < 7 && w.latePacked == nil:
		w.late = w.newPart()
		w.latePacked, _ = w.server().Pack(ctx, w.late) // It stays nil if the catalog is full.
	case choice < 7:
		w.noteIfStored(w.late, add(ctx, w.server(), w.latePacked))
		w.latePacked = nil
	default:
		w.expireSome()
	}
}

func (w *randomWalk) newPart() *partfile.Part {
	var names []string
	for range w.random.IntN(6) {
		names = append(names, fmt.Sprint("t", w.day+w.random.IntN(20)))
	}
	return selfCheckingPart(fmt.Sprint("r", w.day), w.day, names...)
}

func (w *randomWalk) noteIfStored(p *partfile.Part, err error) {
	if errors.Is(err, store.ErrCatalogFull) || refusal.GroundOf(err) == refusal.GroundUnavailable {
		return
	}
	check(w, err)
	names := []string{}
	for _, r := range p.Results {
		names = append(names, r.Path[0])
	}
	slices.Sort(names)
	w.runs[p.ID] = names
	w.days[p.ID] = int(p.Received.Sub(dayNumber(0)) / (24 * time.Hour))
}

func (w *randomWalk) expireSome() {
	before := w.day - w.random.IntN(12)
	check(w, expire(w.Context(), w.server(), before))

	used := map[string]bool{}
	for run, names := range w.runs {
		if w.days[run] < before {
			delete(w.runs, run)
			continue
		}
		for _, name := range names {
			used[name] = true
		}
	}
	if names := catalogNames(w, w.server()); len(strings.Fields(names)) != len(used) {
		w.Fatalf("the catalog has %q, and the kept runs use %v", names, used)
	}
}

func (w *randomWalk) compare(seed uint64) {
	got, err := readRuns(w.Context(), w.server())
	check(w, err)
	if fmt.Sprint(got) != fmt.Sprint(w.runs) {
		w.Fatalf("seed %d, step %d: read %v, want %v", seed, w.day, got, w.runs)
	}
}

// mustRetry reports whether some work failed. Work that met a freeing may, but only so that its caller knows to try again.
func mustRetry(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && refusal.GroundOf(err) != refusal.GroundUnavailable {
		t.Error(err)
		return false
	}
	return err != nil
}

func uploadUntilStored(t *testing.T, db *store.Store, part *partfile.Part) {
	t.Helper()
	for again := true; again; {
		again = mustRetry(t, upload(t.Context(), db, part))
	}
}

func TestFreeingWhileServersUploadAndRead(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		const uploaders, uploadsEach, keptDay = 3, 30, 10
		ctx := t.Context()
		location := database(t)
		servers := []*store.Store{storetest.Open(t, location), storetest.Open(t, location)}

		var uploading, background sync.WaitGroup
		for u := range uploaders {
			uploading.Go(func() {
				for i := range uploadsEach {
					// Every other run has expired as it comes, so there is always something to free.
					part := selfCheckingPart(fmt.Sprint(u, "-", i), keptDay*(i%2), "login", fmt.Sprint("seed ", u, "-", i))
					uploadUntilStored(t, servers[u%2], part)
				}
			})
		}
		done := make(chan struct{})
		repeat := func(work func() error) {
			background.Go(func() {
				for {
					mustRetry(t, work())
					select {
					case <-done:
						return
					case <-time.After(3 * time.Millisecond):
					}
				}
			})
		}
		repeat(func() error { return expire(ctx, servers[0], keptDay) })
		repeat(func() error {
			_, err := readRuns(ctx, servers[1])
			return err
		})
		uploading.Wait()
		close(done)
		background.Wait()

		check(t, expire(ctx, servers[1], keptDay))
		runs, err := readRuns(ctx, storetest.Open(t, location))
		check(t, err)
		if len(runs) != uploaders*uploadsEach/2 {
			t.Errorf("%d runs are kept", len(runs))
		}
		for run, names := range runs {
			if !slices.Equal(names, []string{"login", "seed " + run}) {
				t.Errorf("run %s has %q", run, names)
			}
		}
	})
}
