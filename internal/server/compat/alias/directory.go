package alias

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/rules"
)

// A Directory has a suite's tests by all that a client may call them.
type Directory struct {
	Runner string
	// Tests has a result for each test and project.
	Tests []*result.Result
	// Seen has, by ID, the keys that clients have sent.
	Seen map[string][]Key
}

// Keys returns all that a client may call a test. The keys that clients have sent come first.
func (d Directory) Keys(r *result.Result) []Key {
	return slices.Concat(d.Seen[r.ID()], Keys(d.Runner, r))
}

// Named returns the tests that have a key.
func (d Directory) Named(key Key) []*result.Result {
	var named []*result.Result
	for _, test := range d.Tests {
		if slices.Contains(d.Keys(test), key) {
			named = append(named, test)
		}
	}
	return named
}

// KeyedTests are a key, and the tests that a client would take it for.
type KeyedTests struct {
	Key
	Tests []*result.Result
	// Action is Skip only if all of the tests are skipped.
	Action rule.Action
}

// Quarantined returns, in order, the keys that are safe to mute by name: those for which an unguarded rule covers every test.
func (d Directory) Quarantined(inForce []*rule.Rule) []KeyedTests {
	states := rules.NewStates(inForce, d.Tests)
	actions := map[*result.Result]rule.Action{}
	for _, test := range d.Tests {
		if action := states.ActionOn(test); action != "" {
			actions[test] = action
		}
	}
	if len(actions) == 0 {
		return nil
	}

	var safe []KeyedTests
	for _, listing := range d.listings() {
		listing.Action = sharedAction(listing.Tests, actions)
		if listing.Action != "" {
			safe = append(safe, *listing)
		}
	}
	slices.SortFunc(safe, func(a, b KeyedTests) int { return strings.Compare(a.String(), b.String()) })
	return safe
}

// sharedAction returns the most that may be done to all of some tests: skip them, mute them, or "" for nothing.
func sharedAction(tests []*result.Result, actions map[*result.Result]rule.Action) rule.Action {
	shared := rule.Skip
	for _, test := range tests {
		if actions[test] == "" {
			return ""
		}
		if actions[test] != rule.Skip {
			shared = rule.Mute
		}
	}
	return shared
}

// listings returns a listing for each key, by the key's text.
// Each has its tests in every project, since a client may judge a test's projects as one.
func (d Directory) listings() map[string]*KeyedTests {
	byID := map[string][]*result.Result{}
	for _, test := range d.Tests {
		byID[test.ID()] = append(byID[test.ID()], test)
	}

	listings := map[string]*KeyedTests{}
	for _, test := range d.Tests {
		inAllProjects := byID[test.ID()]
		for _, key := range d.Keys(test) {
			listing := listings[key.String()]
			if listing == nil {
				listing = &KeyedTests{Key: key}
				listings[key.String()] = listing
			}
			if !slices.Contains(listing.Tests, inAllProjects[0]) {
				listing.Tests = append(listing.Tests, inAllProjects...)
			}
		}
	}
	return listings
}
