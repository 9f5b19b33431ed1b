package history

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/server/store"
)

// A test is retired once each job that ran it on the trunk has passed a whole run without it, or has not run it
// in the 8 days before the trunk's latest whole run. So is a test that no kept run has at all.
//
// A result of any kind counts as running it, so a test that is skipped, cached or withheld stays live.
// Runs are in the order of their first attempts, since a re-run tests no newer code.

// A life is what the kept runs say of one test.
type life struct {
	lastOnTrunk time.Time
	// current means that some job of the trunk still has the test.
	current bool
	// elsewhere means that a run which is not the trunk's has it. That is looked into only if the trunk has none.
	elsewhere bool
}

func (l life) retired() bool { return !l.current && !l.elsewhere }

// A lifeSearch looks for some tests in parts, which come newest first.
type lifeSearch struct {
	lives []life
	// wanted has the cases of the tests that are still looked for, in the order of their numbers.
	wanted []wantedCase
}

type wantedCase struct{ number, test int }

func newLifeSearch(tests [][]int) *lifeSearch {
	s := &lifeSearch{lives: make([]life, len(tests))}
	for test, numbers := range tests {
		for _, n := range numbers {
			s.wanted = append(s.wanted, wantedCase{number: n, test: test})
		}
	}
	slices.SortFunc(s.wanted, func(a, b wantedCase) int { return a.number - b.number })
	return s
}

// each visits the life of each wanted test that a part has, and reports whether there was any.
func (s *lifeSearch) each(p *store.Part, visit func(*life)) (found bool) {
	for _, span := range p.Spans {
		i, _ := slices.BinarySearchFunc(s.wanted, span.From, func(c wantedCase, number int) int { return c.number - number })
		for ; i < len(s.wanted) && s.wanted[i].number < span.To; i++ {
			visit(&s.lives[s.wanted[i].test])
			found = true
		}
	}
	return found
}

// stopAt ends the search for the tests whose lives are settled.
func (s *lifeSearch) stopAt(isSettled func(life) bool) {
	s.wanted = slices.DeleteFunc(s.wanted, func(c wantedCase) bool { return isSettled(s.lives[c.test]) })
}

// livesOf returns the life of each of some tests, which it takes as the numbers of their cases.
func (r Reader) livesOf(ctx context.Context, suite model.Suite, tests [][]int) ([]life, error) {
	search := newLifeSearch(tests)
	if len(search.wanted) == 0 {
		return search.lives, nil
	}

	trunk := store.Query{Suite: suite.ID, Branch: suite.Trunk(), Trusted: true}
	horizon, err := r.retirementHorizon(ctx, trunk)
	if err != nil {
		return nil, err
	}
	if err := r.searchRecentTrunk(ctx, search, trunk, horizon); err != nil {
		return nil, err
	}

	// What the trunk had before the horizon gives only the date of a retired test.
	search.stopAt(func(l life) bool { return !l.lastOnTrunk.IsZero() })
	trunk.Until = horizon
	err = r.searchOnce(ctx, search, trunk, func(l *life, p *store.Part) { l.lastOnTrunk = p.Time() })
	if err != nil {
		return nil, err
	}
	err = r.searchOnce(ctx, search, store.Query{Suite: suite.ID}, func(l *life, _ *store.Part) { l.elsewhere = true })
	return search.lives, err
}

// retirementHorizon returns the time before which the trunk's parts keep no test live. It is zero if no run is whole.
func (r Reader) retirementHorizon(ctx context.Context, trunk store.Query) (time.Time, error) {
	seen := 0
	for run, err := range r.EachRun(ctx, trunk) {
		if err != nil {
			return time.Time{}, err
		}
		if isWhole(run) {
			return run.started().Add(-trackrecord.LongestSilence), nil
		}
		seen++
		if seen == LookBack {
			break
		}
	}
	return time.Time{}, nil
}

// searchRecentTrunk finds the tests that the trunk has had since the horizon, and whether their jobs still have them.
func (r Reader) searchRecentTrunk(ctx context.Context, search *lifeSearch, trunk store.Query, horizon time.Time) error {
	trunk.Since = horizon
	later := laterRuns{reader: r, suite: trunk.Suite, keys: map[trunkJob][]string{}, runs: map[runOfVariant]*Run{}}
	for dated, err := range r.partsByFirstAttempt(ctx, trunk) {
		if err != nil {
			return err
		}
		p := dated.part
		later.note(p)
		if !search.each(p, func(*life) {}) {
			continue
		}

		outdated, err := later.outdate(ctx, p)
		if err != nil {
			return err
		}
		search.each(p, func(l *life) {
			l.current = l.current || !outdated
			if dated.runStarted.After(l.lastOnTrunk) {
				l.lastOnTrunk = dated.runStarted
			}
		})
		search.stopAt(func(l life) bool { return l.current })
		if len(search.wanted) == 0 {
			break
		}
	}
	return nil
}

// searchOnce visits each wanted test with the newest of a query's parts that has it, and then looks for it no more.
func (r Reader) searchOnce(ctx context.Context, search *lifeSearch, query store.Query, visit func(*life, *store.Part)) error {
	if len(search.wanted) == 0 {
		return nil
	}
	query.Headless = true
	for p, err := range r.store.Parts(ctx, query) {
		if err != nil {
			return err
		}
		if search.each(p, func(l *life) { visit(l, p) }) {
			search.stopAt(func(l life) bool { return l != life{} })
		}
		if len(search.wanted) == 0 {
			break
		}
	}
	return nil
}

// A trunkJob is what the runs of one job have in common. A weekly run is of another job than a push, whatever its variant.
type trunkJob struct {
	variant, workflow string
	scheduled         bool
}

func trunkJobOf(p *store.Part) trunkJob {
	origin := &p.Head.Origin
	return trunkJob{variant: p.Variant, workflow: origin.Workflow, scheduled: origin.Event == result.EventSchedule}
}

// laterRuns remembers the runs that a search has passed, and reads one whole only when it must.
type laterRuns struct {
	reader Reader
	suite  string
	// keys has the runs of each job that may be whole, newest first.
	keys map[trunkJob][]string
	runs map[runOfVariant]*Run
}

type runOfVariant struct{ key, variant string }

func (l laterRuns) note(p *store.Part) {
	job := trunkJobOf(p)
	mayBeWhole := !p.Head.Origin.Subset && p.Head.Verdict == gate.Pass
	if mayBeWhole && !slices.Contains(l.keys[job], p.Run) {
		l.keys[job] = append(l.keys[job], p.Run)
	}
}

// outdate reports whether one of the later runs has taken the place of a part.
func (l laterRuns) outdate(ctx context.Context, p *store.Part) (bool, error) {
	for _, key := range l.keys[trunkJobOf(p)] {
		if key == p.Run {
			break
		}
		later, err := l.run(ctx, runOfVariant{key: key, variant: p.Variant})
		if err != nil {
			return false, err
		}
		own, err := l.run(ctx, runOfVariant{key: p.Run, variant: p.Variant})
		if err != nil {
			return false, err
		}
		if later == nil || own == nil {
			continue
		}
		if isWhole(later) && takesPlaceOf(later.Deciding, own.Deciding, p) {
			return true, nil
		}
	}
	return false, nil
}

// run returns nil for a run that retention has just deleted.
func (l laterRuns) run(ctx context.Context, key runOfVariant) (*Run, error) {
	if run, known := l.runs[key]; known {
		return run, nil
	}
	found, err := l.reader.RunsOf(ctx, l.suite, key.key, &key.variant)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	l.runs[key] = found[0]
	return found[0], nil
}

// isWhole reports whether a run was meant to have all of its job's tests, and ran to its end.
func isWhole(run *Run) bool {
	return run.ranWholeSuite() && !slices.ContainsFunc(run.Deciding, isSubset)
}

// takesPlaceOf reports whether a later, whole run of a job would have had the tests of an earlier run's part,
// if they still existed. It takes the deciding parts of both runs.
func takesPlaceOf(later, earlier []*store.Part, part *store.Part) bool {
	for _, p := range later {
		if p.Head.Verdict != gate.Pass { // It may have stopped at its first failure.
			return false
		}
	}

	laterRepeats := func(p *store.Part) bool {
		return slices.ContainsFunc(later, func(other *store.Part) bool {
			return other.Head.Origin.Step == p.Head.Origin.Step && other.Head.Lane == p.Head.Lane
		})
	}
	if laterRepeats(part) {
		return true
	}
	// The part's own step or lane may be yet to come.
	if part.Head.Lane == result.LaneQuarantine || slices.ContainsFunc(earlier, laterRepeats) {
		return false
	}
	// The job's command has changed. One that runs far fewer tests is more likely a run of a few by hand.
	return 2*countTests(later) >= countTests(earlier)
}

func countTests(parts []*store.Part) (count int) {
	for _, p := range parts {
		count += p.Head.Counts.Tests
	}
	return count
}
