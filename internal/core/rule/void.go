package rule

import "slices"

// Void reports whether a fault takes all of the snapshot's rules out of force.
// A missing label blocks the run too, but it is no reason to doubt the other rules.
func (s Snapshot) Void() bool {
	return slices.ContainsFunc(s.Faults, func(f Fault) bool { return !f.Unlabelled })
}
