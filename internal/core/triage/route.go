package triage

import (
	"cmp"
	"slices"
	"strings"
)

// An OwnerRole says whose job it is to fix a cause.
type OwnerRole string

// The roles, each named for what its holder owns.
const (
	TestOwner     OwnerRole = "test"
	PolluterOwner OwnerRole = "polluter"
	ProductOwner  OwnerRole = "product"
	PipelineOwner OwnerRole = "pipeline"
)

// A Route says who should act on a note.
type Route struct {
	Role  OwnerRole `json:"role" enum:"test,polluter,product,pipeline"`
	Names []string  `json:"names" doc:"The people or teams who have that role, according to CODEOWNERS"`
}

// conclude classifies the note by the finding that is to be fixed first, and says who should do what.
// A triage that was stopped stays unresolved, whatever it had found by then.
func (n *Note) conclude() {
	slices.SortStableFunc(n.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(Classes, a.Class), slices.Index(Classes, b.Class))
	})
	for _, finding := range n.Findings {
		n.Polluters = append(n.Polluters, names(finding.Culprits)...)
	}

	if len(n.Findings) == 0 || n.Stopped != "" {
		n.classifyBy(Finding{Class: Unresolved})
		return
	}

	first := n.Findings[0]
	last := n.Findings[len(n.Findings)-1]
	n.classifyBy(first)
	if last.Class != first.Class {
		n.Action += " Then triage it again, for it also shows " + string(last.Class) + "."
	}
}

// Reclassify gives the note a person's classification, and reports whether that routes it to another role.
func (n *Note) Reclassify(class Class) (rerouted bool) {
	roleBefore := n.Owner.Role
	n.classifyBy(n.firstFindingOf(class))
	return n.Owner.Role != roleBefore
}

// firstFindingOf returns the note's first finding of a class. If it has none, the finding holds only the class.
func (n *Note) firstFindingOf(class Class) Finding {
	for _, finding := range n.Findings {
		if finding.Class == class {
			return finding
		}
	}
	return Finding{Class: class}
}

// classifyBy takes the note's class, its owner's role and its advice from one finding.
func (n *Note) classifyBy(finding Finding) {
	n.Classification = finding.Class
	n.Owner.Role, n.Action = finding.advice(n.Polluters)
}

// advice returns who should act on a finding, and what they should do.
func (f Finding) advice(polluters []string) (role OwnerRole, action string) {
	switch {
	case f.Needs:
		return TestOwner, "Make the test set up what it needs by itself."
	case f.Conditions.Twice:
		return TestOwner, "Make the test put back the state that it changes, or start from its own each time."
	case len(f.Culprits) > 0:
		culprits := strings.Join(polluters, " and ")
		return PolluterOwner, "Make " + culprits + " put back the state that it changes, or give each test its own."
	}

	switch f.Class {
	case StateLeakage, OrderDependence:
		return TestOwner, "Find what the test shares with its suite, such as a file, a port or a database, and give it its own."
	case ProductRace:
		return ProductOwner, "Treat it as a bug in the product until that is ruled out. A retry or a longer wait would hide it."
	case InternalRace:
		return TestOwner, "Make the test wait for the event that it needs, and not for a length of time."
	case Environment:
		return PipelineOwner, "Pin that setting in the pipeline, or make the test independent of it."
	case Broken:
		return TestOwner, "Fix the test or the code. It is no flake, so a quarantine would hide a defect."
	default:
		return TestOwner, "If it keeps failing in CI, quarantine it with an owner and a date, " +
			"and triage it again once more failures are recorded."
	}
}
