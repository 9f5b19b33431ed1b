package rule

import "slices"

// A Snapshot is what a run is judged by, frozen when it starts.
type Snapshot struct {
	// Rules are the rules in force, in the order in which they are tried.
	Rules []*Rule
	// Dormant rules excuse nothing in this run. Dormancy says what they wait for.
	Dormant  []*Rule
	Dormancy string
	// Variant is the job's, if that is known. OtherVariants are the rules that excuse nothing in it. InVariant sets both.
	Variant       string
	OtherVariants []*Rule
	// Approval is the label without which some of the rules would be dormant.
	Approval string
	// Faults block the run, whatever its tests do.
	Faults   []Fault
	Warnings []string
	// Protection is the manifest's list of protected tests, if there is a manifest.
	Protection *Protection
	// Admission is set if the suite quarantines on evidence.
	Admission *Admission
}

// A Fault is something wrong with the source of the rules.
type Fault struct {
	// Expired marks an entry that is past its date. A fault with neither mark is an invalid entry or file.
	Expired bool   `json:"expired,omitzero"`
	Message string `json:"message"`
	// Unlabelled marks a sound entry that a change brings without the label that it needs.
	Unlabelled bool `json:"unlabelled,omitzero"`
}

// Void reports whether a fault takes all of the snapshot's rules out of force.
// A missing label blocks the run too, but it is no reason to doubt the other rules.
func (s Snapshot) Void() bool {
	for _, fault := range s.Faults {
		if !fault.Unlabelled {
			return true
		}
	}
	return false
}

// allRules returns a new list of the rules in force, the dormant ones and those for other variants.
func (s Snapshot) allRules() []*Rule {
	return slices.Concat(s.Rules, s.Dormant, s.OtherVariants)
}
