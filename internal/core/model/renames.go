package model

import (
	"maps"
	"slices"
)

// Renames says, by former ID, what each renamed test of a suite is called now.
// No present ID is a former one too, so one look-up is always enough.
type Renames map[string]Named

// PresentID returns the ID that a test has now, given any that it has had.
func (r Renames) PresentID(id string) string {
	if present, renamed := r[id]; renamed {
		return present.ID
	}
	return id
}

// FormerIDs returns the former IDs of each renamed test, in order, by its present ID.
func (r Renames) FormerIDs() map[string][]string {
	byPresentID := map[string][]string{}
	for _, former := range slices.Sorted(maps.Keys(r)) {
		present := r[former].ID
		byPresentID[present] = append(byPresentID[present], former)
	}
	return byPresentID
}

// Add notes that the test with an ID became another, which takes over its former IDs too.
// A test may take back a name that it had before.
func (r Renames) Add(oldID string, present Named) {
	for former, was := range r {
		if was.ID == oldID {
			r[former] = present
		}
	}
	r[oldID] = present
	delete(r, present.ID)
}
