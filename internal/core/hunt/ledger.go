package hunt

import (
	"maps"
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A ledger holds all that the sweeps have shown of each test.
type ledger struct {
	// tests are in the order in which they became known.
	tests []*test
	byKey map[testKey]*test
	// units are the tests that a sweep can ask for, in their usual order. Subtests come and go with their unit.
	units []*test
	// isWhole means that no unit that runs has been left out of units.
	isWhole bool

	wanted         func(triage.Ref) bool
	watchesCompany bool
}

type testKey struct{ id, project string }

func keyOf(ref triage.Ref) testKey {
	return testKey{id: ref.Result().ID(), project: ref.Project}
}

// A test is one test's entry in a ledger.
type test struct {
	ref  triage.Ref
	unit *test
	// Variations are made for the tests that are wanted. The outcomes count of those that are watched.
	wanted, watched bool

	// These are kept for a unit. duration is that of one round, and lastSweep is the last that had a result for it.
	duration  time.Duration
	lastSweep int
	ran       bool
	// stops counts the sweeps that hung or crashed at this unit. One that is benched is in no new variation.
	stops   int
	benched bool
	// isFollowed means that the other tests are, or have been, run directly after this unit.
	isFollowed bool

	// history has the outcomes that count, and plain only those of plain sweeps.
	history
	plain history
	// countsOnlyPlain means that repeats and imposed seeds have no more say about the test.
	countsOnlyPlain bool
	repeats         repeatRecord

	triaged bool
	note    *triage.Note
}

func newLedger(a Assignment) *ledger {
	l := &ledger{byKey: map[testKey]*test{}, wanted: a.Wanted, watchesCompany: a.WatchesCompany, isWhole: true}
	for _, ref := range a.Tests {
		if l.byKey[keyOf(ref)] == nil {
			l.add(ref, nil)
		}
	}
	return l
}

// add enters a test that is part of a unit, or with no unit, one that is a unit itself.
func (l *ledger) add(ref triage.Ref, unit *test) *test {
	t := &test{ref: ref, unit: unit, wanted: l.wanted == nil || l.wanted(ref)}
	t.watched = t.wanted || l.watchesCompany
	if unit == nil {
		t.unit = t
		l.units = append(l.units, t)
	}
	l.byKey[keyOf(ref)] = t
	l.tests = append(l.tests, t)
	return t
}

// entryFor returns a test's entry, which it makes if the test was not listed.
func (l *ledger) entryFor(ref triage.Ref) *test {
	if known := l.byKey[keyOf(ref)]; known != nil {
		return known
	}
	parent, hasParent := ref.Result().Parent()
	if !hasParent {
		return l.add(ref, nil)
	}

	parentRef := triage.RefTo(&result.Result{Test: parent, Project: ref.Project})
	if ref.Style == result.StyleGo || l.byKey[keyOf(parentRef)] != nil {
		return l.add(ref, l.entryFor(parentRef).unit)
	}
	return l.add(ref, nil)
}

// unitsOf returns the units of some tests, each once, in the order in which they first come.
func unitsOf(tests []*test) []*test {
	var units []*test
	seen := map[*test]bool{}
	for _, t := range tests {
		if !seen[t.unit] {
			seen[t.unit] = true
			units = append(units, t.unit)
		}
	}
	return units
}

func (l *ledger) unitsNamed(refs []triage.Ref) []*test {
	var tests []*test
	for _, ref := range refs {
		tests = append(tests, l.entryFor(ref))
	}
	return unitsOf(tests)
}

func refsOf(tests []*test) []triage.Ref {
	var refs []triage.Ref
	for _, t := range tests {
		refs = append(refs, t.ref)
	}
	return refs
}

// those returns a new list of the tests that fit.
func those(tests []*test, fits func(*test) bool) []*test {
	return slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return !fits(t) })
}

func reversed(tests []*test) []*test {
	backward := slices.Clone(tests)
	slices.Reverse(backward)
	return backward
}

func (l *ledger) wantedUnits() []*test {
	return those(l.units, func(t *test) bool { return t.wanted })
}

func (l *ledger) anyRan() bool {
	return slices.ContainsFunc(l.units, func(t *test) bool { return t.ran })
}

// adoptOrder puts the units in the order in which they ran. Those that did not run go last.
func (l *ledger) adoptOrder(orders [][]triage.Ref) {
	ran := l.unitsNamed(slices.Concat(orders...))
	isUnit := setOf(l.units)
	ran = those(ran, func(t *test) bool { return isUnit[t] })
	l.units = groupTests(unitsOf(slices.Concat(ran, l.units))).inOrder()
}

func setOf(tests []*test) map[*test]bool {
	set := map[*test]bool{}
	for _, t := range tests {
		set[t] = true
	}
	return set
}

// dropSkipped takes the tests that their runner skips out of the units.
func (l *ledger) dropSkipped() {
	l.units = those(l.units, func(t *test) bool { return t.ran || t.lastSweep == 0 })
}

// roundOutcomes holds whether a test failed, for each round of a sweep.
type roundOutcomes []bool

func (o roundOutcomes) anyFailed() bool { return slices.Contains(o, true) }

// outcomesIn reads a result of a sweep that asked for some rounds. It returns none for a result that is no evidence.
func outcomesIn(r *result.Result, rounds int) roundOutcomes {
	if r.Outcome == result.Skipped || r.BySubtests || r.Cached {
		return nil
	}
	// Other attempts than one for each round may be those of two tests with one name, of which one always fails.
	if rounds == 1 || len(r.Attempts) != rounds {
		return roundOutcomes{r.FailedAnAttempt()}
	}

	var outcomes roundOutcomes
	for _, attempt := range r.Attempts {
		if attempt.Outcome != result.Skipped {
			outcomes = append(outcomes, attempt.Outcome == result.Failed)
		}
	}
	return outcomes
}

// enter takes in a sweep, which has a number from 1, and returns the outcomes of each test that it ran.
func (l *ledger) enter(number int, v *variation, shown Sweep) map[*test]roundOutcomes {
	v.sweeps++
	outcomes := map[*test]roundOutcomes{}
	results := map[*test][]*result.Result{}
	for _, r := range shown.Results {
		t := l.entryFor(triage.RefTo(r))
		t.noteResult(number, r)

		own := outcomesIn(r, v.conditions.RoundsInProcess())
		if namesake := outcomes[t]; namesake != nil {
			own = roundOutcomes{own.anyFailed() || namesake.anyFailed()}
		}
		if own != nil {
			outcomes[t] = own
			results[t] = append(results[t], r)
		}
	}

	earlier := map[*test][]*test{}
	v.wasFollowed = len(shown.Orders) > 0
	for _, order := range shown.Orders {
		units := l.unitsNamed(order)
		v.wasFollowed = v.wasFollowed && keepsOrder(units, v.order)
		for i, unit := range units {
			earlier[unit] = units[:i]
		}
	}
	for t, own := range outcomes {
		if t.countsOnlyPlain && !v.isPlain() {
			delete(outcomes, t)
			continue
		}
		t.noteSighting(sighting{variation: v, outcomes: own, results: results[t], earlier: earlier[t.unit]})
	}
	return outcomes
}

// noteSighting takes in what one sweep showed of the test.
func (t *test) noteSighting(seen sighting) {
	t.history.add(seen)
	if !seen.variation.isPlain() {
		t.repeats.add(seen)
		return
	}

	t.plain.add(seen)
	if !t.plain.isMixedAgain() {
		return
	}
	// A failure that needs no repeats is the one to explain, even if a repeat failed first.
	if !t.failing.variation.isPlain() {
		t.forgetRepeats()
	}
	t.countsOnlyPlain = true
}

// forgetRepeats leaves the test with only what plain sweeps have shown of it, and will show.
func (t *test) forgetRepeats() {
	t.history = t.plain
	t.failedUnder = maps.Clone(t.plain.failedUnder)
	t.countsOnlyPlain = true
}

// keepsOrder reports whether the units that ran in one process did so in the order that was asked for.
func keepsOrder(ran, asked []*test) bool {
	didRun := setOf(ran)
	return slices.Equal(ran, those(asked, func(t *test) bool { return didRun[t] }))
}

// noteResult keeps that the test's unit was reached in a sweep, and how long it takes.
func (t *test) noteResult(sweep int, r *result.Result) {
	unit := t.unit
	if unit.lastSweep != sweep {
		unit.lastSweep = sweep
		unit.duration = 0
	}
	unit.ran = unit.ran || r.Outcome != result.Skipped

	isTimedWithItsParent := t != unit && t.ref.Style == result.StyleGo
	if len(r.Attempts) > 0 && !isTimedWithItsParent {
		unit.duration += r.Duration() / time.Duration(len(r.Attempts))
	}
}

// hasBothOutcomes reports whether the test is one to look at, and has both passed and failed.
func (t *test) hasBothOutcomes() bool {
	return t.watched && t.changes > 0
}

// isFind reports whether the test has been shown to be flaky: by plain sweeps, or by repeats that were found to be fair.
func (t *test) isFind() bool {
	return t.watched && t.isMixedAgain() && (t.countsOnlyPlain || t.repeats.areFair)
}

// hasCause reports whether the test's note says why it flakes.
func (t *test) hasCause() bool {
	return t.note != nil && t.note.Classification != triage.Unresolved && t.note.Classification != triage.Broken
}

func (t *test) isSuspect() bool {
	return t.hasBothOutcomes() && !t.isFind()
}

func (t *test) neverPassed() bool {
	return t.failing.sweeps > 0 && t.passing.sweeps == 0
}

// isErratic reports whether the test has failed in some sweeps of a variation, and not in others with the same seeds.
func (t *test) isErratic() bool {
	for v, failed := range t.failedUnder {
		if failed < v.sweeps && !v.conditions.Fresh {
			return true
		}
	}
	return false
}
