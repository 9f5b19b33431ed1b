package move

import (
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A StaleEntry is an entry of the manifest whose test has moved, so that it no longer picks that test.
type StaleEntry struct {
	Entry *rule.Rule
	// Present is what its test is called now, and Results are that test's, with those of its subtests and parameter sets.
	Present result.Test
	Results []*result.Result
	// NameTaken means that another test has the old name, and that the entry picks that one.
	NameTaken bool
}

// Selector returns what the entry has to say to pick its test again. An entry that gives an ID goes on giving one.
func (e StaleEntry) Selector() rule.Selector {
	which := e.Entry.Selector
	which.Scope = e.Present.Scope
	which.Test = e.Present.Name()
	if !e.Entry.IsName() || e.Present.Ordinal > 0 {
		which.Test = e.Present.ID()
	}
	return which
}

// StaleEntries returns those of some entries that picked one of some tests before it moved, and do not pick it now.
func (s Set) StaleEntries(entries []*rule.Rule, results []*result.Result) (stale []StaleEntry) {
	if s.Empty() {
		return nil
	}
	var olds []*result.Result
	presentOf := map[*result.Result]*result.Result{}
	for _, r := range results {
		if old, moved := s.Origin(result.NewCase(r)); moved {
			olds = append(olds, old.With(result.Passed))
			presentOf[olds[len(olds)-1]] = r
		}
	}

	for _, entry := range entries {
		fits := rule.Resolve(entry.Selector, olds)
		if len(fits) != 1 {
			continue
		}
		present, by, moved := s.Follow(result.NewCase(&result.Result{Test: fits[0].Test}))
		found := StaleEntry{Entry: entry, Present: present.Test(), NameTaken: by.NameTaken}
		for _, old := range fits[0].Members {
			found.Results = append(found.Results, presentOf[old])
		}
		if moved && len(rule.Resolve(entry.Selector, found.Results)) == 0 {
			stale = append(stale, found)
		}
	}
	return stale
}
