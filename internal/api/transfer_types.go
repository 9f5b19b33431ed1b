package api

import (
	"time"

	"sickbay/internal/core/model"
)

// An Alias is what another vendor's client calls a test, verbatim. Several tests may have the same.
type Alias struct {
	Suite  string `json:"suiteId"`
	TestID string `json:"testId"`
	Scope  string `json:"scope"`
	Name   string `json:"name"`
	// Guessed means that the test's identity was made up from this name, since no known test fitted.
	Guessed bool `json:"guessed,omitzero"`
}

// AliasOf returns the API's form of a model.Alias.
func AliasOf(a model.Alias) Alias {
	return Alias(a)
}

// Model returns the model.Alias that a stands for.
func (a Alias) Model() model.Alias {
	return model.Alias(a)
}

// A Watch is what a suite's automations remember from one evaluation to the next.
type Watch struct {
	Alarms []Alarm `json:"alarms,omitempty"`
	// Released holds, by test, when a person last ended its quarantine.
	Released map[string]time.Time `json:"released,omitempty"`
	// Reminded holds the expiries that owners have been told of.
	Reminded map[string]time.Time `json:"reminded,omitempty"`
}

// WatchOf returns the API's form of a model.Watch.
func WatchOf(w model.Watch) Watch {
	return Watch{
		Alarms:   Each(w.Alarms, AlarmOf),
		Released: w.Released,
		Reminded: w.Reminded,
	}
}

// Model returns the model.Watch that w stands for.
func (w Watch) Model() model.Watch {
	return model.Watch{
		Alarms:   Each(w.Alarms, Alarm.Model),
		Released: w.Released,
		Reminded: w.Reminded,
	}
}

// A FrozenSnapshot is what one attempt of a CI run started with, on all branches.
type FrozenSnapshot struct {
	Suite string `json:"suite"`
	Run   string `json:"run"`
	// Round is empty for the first attempt, and else names a re-run.
	Round string `json:"round,omitempty"`
	Snapshot
}

// FrozenSnapshotOf returns the API's form of a model.FrozenSnapshot.
func FrozenSnapshotOf(f model.FrozenSnapshot) FrozenSnapshot {
	return FrozenSnapshot{
		Suite:    f.Suite,
		Run:      f.Run,
		Round:    f.Round,
		Snapshot: SnapshotOf(f.Snapshot),
	}
}

// Model returns the model.FrozenSnapshot that f stands for.
func (f FrozenSnapshot) Model() model.FrozenSnapshot {
	return model.FrozenSnapshot{
		Suite:    f.Suite,
		Run:      f.Run,
		Round:    f.Round,
		Snapshot: f.Snapshot.Model(),
	}
}
