package alias

import (
	"maps"
	"slices"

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

// Keys returns a test's, with those that were seen first.
func (d Directory) Keys(r *result.Result) []Key {
	return slices.Concat(d.Seen[r.ID()], Keys(d.Runner, r))
}

// A Listing is a key, and the tests that a client would take it for.
type Listing struct {
	Key
	Tests []*result.Result
	// Action is Skip only if all of them are skipped.
	Action rule.Action
}

// entries returns those of all keys. Each has its tests in every project, since a client may judge a test's projects as one.
func (d Directory) entries() map[string]*Listing {
	byID, all := map[string][]*result.Result{}, map[string]*Listing{}
	for _, r := range d.Tests {
		byID[r.ID()] = append(byID[r.ID()], r)
	}
	for _, r := range d.Tests {
		for _, key := range d.Keys(r) {
			if all[key.String()] == nil {
				all[key.String()] = &Listing{Key: key}
			}
			if e, twins := all[key.String()], byID[r.ID()]; !slices.Contains(e.Tests, twins[0]) {
				e.Tests = append(e.Tests, twins...)
			}
		}
	}
	return all
}

// Named returns the tests that have a key.
func (d Directory) Named(key Key) []*result.Result {
	return slices.DeleteFunc(slices.Clone(d.Tests), func(r *result.Result) bool { return !slices.Contains(d.Keys(r), key) })
}

// Quarantined returns, in order, the keys that are safe to mute by name: those for which an unguarded rule covers every test.
func (d Directory) Quarantined(inForce []*rule.Rule) (safe []Listing) {
	states := rules.NewStates(inForce, d.Tests)
	actions := map[*result.Result]rule.Action{}
	for _, r := range d.Tests {
		if action := states.ActionOn(r); action != "" {
			actions[r] = action
		}
	}
	if len(actions) == 0 {
		return nil
	}
	entries := d.entries()
	maps.DeleteFunc(entries, func(_ string, e *Listing) bool {
		return slices.ContainsFunc(e.Tests, func(r *result.Result) bool { return actions[r] == "" })
	})
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		if e.Action = rule.Skip; slices.ContainsFunc(e.Tests, func(r *result.Result) bool { return actions[r] != rule.Skip }) {
			e.Action = rule.Mute
		}
		safe = append(safe, *e)
	}
	return safe
}
