package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/triage"
)

// A Haul is what a hunt found.
type Haul struct {
	// Finds are the flaky tests, in the order in which to fix them.
	Finds []Find
	// Unconfirmed are the tests that both passed and failed, but not again. Failing are those that never passed.
	Unconfirmed, Failing []triage.Ref
	// Unrepeatable are the tests that failed only in repeats which no run of their suite is like.
	Unrepeatable []triage.Ref
	// Tests counts the tests that were hunted, and Runs the starts of their runner.
	Tests, Runs int
	Tried       []Effort
	// Stopped says what ended the hunt. It is "" if there was no more to try.
	Stopped  string
	Warnings []string
}

// An Effort says how many runs went to one kind of variation.
type Effort struct {
	Variation string `json:"variation"`
	Runs      int    `json:"runs"`
}

// A Find is a test that has been shown to be flaky.
type Find struct {
	Note triage.Note
	// Rank counts from 1. The victims of one leak, or of the same polluters, share theirs, since they share a fix.
	Rank int
	// Seen says how the test first failed, as in "in reverse order".
	Seen string
	// IsOfOrder means that nothing was varied then but which tests ran, and in what order.
	IsOfOrder bool

	// strikesUnprovoked means that the test can fail when its suite is run as it is.
	strikesUnprovoked bool
}

// ErrBudget is why a hunt ends that has more to try.
var ErrBudget = errors.New("the budget")

func (h *hunt) haul(plan *schedule) Haul {
	haul := Haul{Runs: h.runs}
	for _, t := range h.ledger.tests {
		switch {
		case t.isFind():
			haul.Finds = append(haul.Finds, newFind(t))
		case t.isSuspect():
			haul.Unconfirmed = append(haul.Unconfirmed, t.ref)
		case t.wanted && t.neverPassed():
			haul.Failing = append(haul.Failing, t.ref)
		case t.wanted && t.repeats.areUnfair:
			haul.Unrepeatable = append(haul.Unrepeatable, t.ref)
		}
		if t.wanted && t.ran {
			haul.Tests++
		}
		if t.wanted && t.benched {
			h.warn("%s was left out of later runs, since its runner hung or crashed there", t.ref.Result())
		}
	}
	haul.Finds = ranked(haul.Finds)
	haul.Warnings = h.warnings

	for _, turn := range plan.turns {
		if i := slices.IndexFunc(haul.Tried, func(e Effort) bool { return e.Variation == turn.name }); i >= 0 {
			haul.Tried[i].Runs += turn.made
		} else if turn.made > 0 {
			haul.Tried = append(haul.Tried, Effort{Variation: turn.name, Runs: turn.made})
		}
	}
	if cause := context.Cause(h.ctx); cause != nil {
		haul.Stopped = cause.Error()
	} else if h.lackedTime || h.stopped() {
		haul.Stopped = ErrBudget.Error()
	}
	return haul
}

func newFind(t *test) Find {
	note := t.note
	if !t.hasCause() {
		note = unresolvedNote(t)
	}
	isByChance := slices.Contains([]triage.Class{triage.InternalRace, triage.ProductRace, triage.Randomness}, note.Classification)
	return Find{
		Note:              *note,
		Seen:              t.failing.variation.name,
		IsOfOrder:         t.failing.variation.isOfOrder,
		strikesUnprovoked: isByChance || t.failedInUsualOrder(),
	}
}

func (t *test) failedInUsualOrder() bool {
	return t.failing.variation.name == usualOrderName
}

// unresolvedNote returns the note of a find with no cause. It has the conditions of a failure, for verify to replay.
func unresolvedNote(t *test) *triage.Note {
	// A triage that was cut short before any pass says that nothing makes the test pass, which the sweeps know better.
	isSeenToFail := func(f triage.Finding) bool { return f.Baseline.Failed > 0 && f.Class != triage.Broken }
	if t.note != nil && t.note.Alone.Failed < t.note.Alone.Runs && slices.ContainsFunc(t.note.Findings, isSeenToFail) {
		return t.note // Its triage was cut short, and still knows more than the sweeps.
	}

	first := t.failing.variation
	note := newNote(t, []triage.Finding{{
		Class:      triage.Unresolved,
		Conditions: t.failingConditions(),
		Baseline:   triage.NewTally(first.sweeps, t.failedUnder[first]),
		Summary: fmt.Sprintf("It failed in %d runs of a hunt, the first time %s, and passed in %d.",
			t.failing.sweeps, first.name, t.passing.sweeps),
	}})
	note.Action = "Triage it, which gives it more time than the hunt had."
	return note
}

// newNote returns a note for a test that was not triaged itself.
func newNote(t *test, findings []triage.Finding) *triage.Note {
	note := &triage.Note{Test: t.ref, Findings: findings, HashSeed: triage.SteadyHashSeed}
	note.Runs = t.failing.sweeps + t.passing.sweeps
	note.Failure = triage.LeadOf(t.failure.Failures())
	for _, finding := range findings {
		for _, culprit := range finding.Culprits {
			note.Polluters = append(note.Polluters, culprit.Result().Name())
		}
	}
	note.Reclassify(findings[0].Class)
	return note
}

// describeInCompany describes conditions for tests that did not run alone, though the conditions name no others.
func describeInCompany(c triage.Conditions) string {
	if rest, namesNoOthers := strings.CutPrefix(c.String(), "alone, "); namesNoOthers {
		return "(" + rest + ")"
	}
	return c.String()
}

// ranked groups the finds that share a fix, and sorts the groups: first those that can fail an ordinary run,
// then those with a cause, and then those with the most tests.
func ranked(finds []Find) []Find {
	var groups [][]Find
	for _, find := range finds {
		i := slices.IndexFunc(groups, func(group []Find) bool { return slices.ContainsFunc(group, find.sharesFixWith) })
		if i < 0 {
			groups = append(groups, []Find{find})
		} else {
			groups[i] = append(groups[i], find)
		}
	}

	slices.SortStableFunc(groups, func(a, b []Find) int {
		return cmp.Or(urgency(b)-urgency(a), len(b)-len(a))
	})
	for i, group := range groups {
		for j := range group {
			group[j].Rank = i + 1
		}
	}
	return slices.Concat(groups...)
}

func urgency(group []Find) int {
	switch {
	case slices.ContainsFunc(group, func(f Find) bool { return f.strikesUnprovoked }):
		return 2
	case group[0].Note.Classification != triage.Unresolved:
		return 1
	default:
		return 0
	}
}

// sharesFixWith reports whether two finds are victims of one polluter, or need one test to run first,
// or depend in the same way on a piece of state that was confirmed for both.
func (f Find) sharesFixWith(other Find) bool {
	needs := f.Note.Findings[0].Needs
	if needs != other.Note.Findings[0].Needs {
		return false
	}
	theirs := other.culprits(needs)
	if slices.ContainsFunc(f.culprits(needs), func(own triage.Ref) bool { return slices.ContainsFunc(theirs, own.Is) }) {
		return true
	}
	for _, own := range f.Note.Leaks {
		isSame := func(leak triage.Leak) bool { return leak.Confirmed && leak.SharedState == own.SharedState }
		if own.Confirmed && slices.ContainsFunc(other.Note.Leaks, isSame) {
			return true
		}
	}
	return false
}

// HasCauseOfItsOwn reports whether a find was shown to flake with no other test's help.
func (f Find) HasCauseOfItsOwn() bool {
	first := f.Note.Findings[0]
	needsOthers := first.Conditions.Suite || len(first.Conditions.Before) > 0 || len(first.Conditions.After) > 0 || first.Needs
	return first.Class != triage.Unresolved && !needsOthers
}

// Polluters returns the tests that make a find fail.
func (f Find) Polluters() []triage.Ref {
	return f.culprits(false)
}

// culprits returns the tests that a find needs to run first, or else those that make it fail.
func (f Find) culprits(needed bool) []triage.Ref {
	var culprits []triage.Ref
	for _, finding := range f.Note.Findings {
		if finding.Needs == needed {
			culprits = append(culprits, finding.Culprits...)
		}
	}
	return culprits
}
