package triage_test

import (
	"slices"
	"testing"

	"sickbay/internal/core/triage"
)

func TestExpectingThePollutionIsNoFix(t *testing.T) {
	w := &world{size: 5, subject: 3, fails: after("t1")}
	note := w.triage(t.Context(), triage.Brief{})
	w.fails = func(_ *world, _ triage.Conditions, before ...string) string {
		return when(!slices.Contains(before, "t1"), "the cart is empty")
	}
	if v, err := triage.Verify(t.Context(), w, pace, &note, triage.Sightings{}, 0); !v.Refuted || err != nil {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestALastingChangeIsNoRaceHoweverFewRunsAreAskedFor(t *testing.T) {
	w := &world{size: 5, subject: 3, fails: func(w *world, _ triage.Conditions, _ ...string) string {
		return when(w.calls > 2, "the row exists")
	}}
	if note := w.triage(t.Context(), triage.Brief{Repeat: 3}); note.Classification != triage.StateLeakage {
		t.Errorf("got %s", summary(note))
	}
}

func TestAFailureWithNoCauseStillSizesTheProof(t *testing.T) {
	w := &world{size: 1, fails: func(w *world, _ triage.Conditions, _ ...string) string {
		return when(w.round == 150, "the pool is full")
	}}
	note := w.triage(t.Context(), triage.Brief{Repeat: 20})
	if note.Classification != triage.Unresolved || !note.SawFailure() {
		t.Fatalf("got %s", summary(note))
	}
	if v, err := triage.Verify(t.Context(), w, pace, &note, triage.Sightings{}, 0); !v.Refuted || err != nil {
		t.Errorf("got %+v, %v", v, err)
	}
}
