package triage

import (
	"slices"
	"strings"
)

// A Class is a kind of cause.
type Class string

// The classes. Of two that hold, the earlier is to be fixed first.
const (
	StateLeakage    Class = "state-leakage"
	OrderDependence Class = "order-dependence"
	ProductRace     Class = "product-race"
	InternalRace    Class = "internal-race"
	Environment     Class = "environment"
	Broken          Class = "broken"
	Unresolved      Class = "unresolved"
)

// Classes lists them.
var Classes = []Class{StateLeakage, OrderDependence, ProductRace, InternalRace, Environment, Broken, Unresolved}

// A Finding is one cause, and how to see it.
type Finding struct {
	Class Class `json:"classification"`
	// Culprits are the tests that make the subject fail or, if it Needs them, pass.
	Culprits []Ref `json:"culprits,omitempty"`
	Needs    bool  `json:"needs,omitzero"`
	// Conditions are those under which it failed, as often as Baseline says. That is empty if it never did here.
	Conditions Conditions `json:"conditions"`
	Baseline   Tally      `json:"baseline"`
	Summary    string     `json:"summary"`
	// Command is one of the runner's own that was seen to fail, if there is one.
	Command []string `json:"command,omitempty"`
}

// An OwnerRole is whose a cause is to fix.
type OwnerRole string

// The roles.
const (
	TestOwner     OwnerRole = "test"
	PolluterOwner OwnerRole = "polluter"
	ProductOwner  OwnerRole = "product"
	PipelineOwner OwnerRole = "pipeline"
)

// A Route says who should act.
type Route struct {
	Role  OwnerRole `json:"role" enum:"test,polluter,product,pipeline"`
	Names []string  `json:"names" doc:"From CODEOWNERS"`
}

// A Note is the result of a triage. It always has the same shape.
type Note struct {
	Test           Ref       `json:"test"`
	Classification Class     `json:"classification" enum:"state-leakage,order-dependence,product-race,internal-race,environment,broken,unresolved"`
	Polluters      []string  `json:"polluters" doc:"The names of all findings' culprits"`
	Findings       []Finding `json:"findings" doc:"In the order in which to fix them"`

	Solo        Tally        `json:"solo"`
	Alone       Tally        `json:"alone" doc:"The solo runs too"`
	InSuite     Tally        `json:"inSuite"`
	SeedReplay  []string     `json:"seedReplay"`
	Environment []string     `json:"environment"`
	Differences []Difference `json:"differences" doc:"Between failing and passing runs, most telling first"`
	Failure     Lead         `json:"failure,omitzero"`
	FailedCases []string     `json:"failedCases,omitempty" doc:"The test's subtests or parameter sets that failed"`

	Owner     Route  `json:"owner"`
	Action    string `json:"action"`
	Reproduce string `json:"reproduce,omitempty"`
	Verify    string `json:"verify,omitempty"`
	// Expiry is that of the test's quarantine, if Quarantined, and else the one that Quarantine would give it.
	Expiry      string `json:"expiry"`
	Quarantined bool   `json:"quarantined"`
	Quarantine  string `json:"quarantine,omitempty"`

	Runs          int     `json:"runs"`
	BisectionRuns int     `json:"bisectionRuns"`
	Seconds       float64 `json:"seconds"`
	Stopped       string  `json:"stopped,omitempty" doc:"What ended it early"`
	Earlier       string  `json:"earlier,omitempty" doc:"The note that it started from"`
}

// conclude classifies the note by its findings, and says who should do what.
func (n *Note) conclude() {
	slices.SortStableFunc(n.Findings, func(a, b Finding) int { return slices.Index(Classes, a.Class) - slices.Index(Classes, b.Class) })
	first := Finding{Class: Unresolved}
	for _, f := range n.Findings {
		n.Polluters = append(n.Polluters, names(f.Culprits)...)
	}
	if len(n.Findings) > 0 && n.Stopped == "" {
		first = n.Findings[0]
	}
	n.Classification = first.Class
	n.Owner.Role, n.Action = first.route(n.Polluters)
	if last := len(n.Findings) - 1; first.Class != Unresolved && n.Findings[last].Class != first.Class {
		n.Action += " Then triage it again, for it also shows " + string(n.Findings[last].Class) + "."
	}
}

// Reclassify gives the note a person's classification, and reports whether that routes it to another role.
func (n *Note) Reclassify(class Class) (rerouted bool) {
	f, before := Finding{Class: class}, n.Owner.Role
	if i := slices.IndexFunc(n.Findings, func(f Finding) bool { return f.Class == class }); i >= 0 {
		f = n.Findings[i]
	}
	n.Classification = class
	n.Owner.Role, n.Action = f.route(n.Polluters)
	return n.Owner.Role != before
}

func (f Finding) route(polluters []string) (OwnerRole, string) {
	switch culprits := strings.Join(polluters, " and "); {
	case f.Needs:
		return TestOwner, "Make the test set up what it needs by itself."
	case f.Conditions.Twice:
		return TestOwner, "Make the test put back the state that it changes, or start from its own each time."
	case len(f.Culprits) > 0:
		return PolluterOwner, "Make " + culprits + " put back the state that it changes, or give each test its own."
	case f.Class == StateLeakage, f.Class == OrderDependence:
		return TestOwner, "Find what the test shares with its suite, such as a file, a port or a database, and give it its own."
	case f.Class == ProductRace:
		return ProductOwner, "Treat it as a bug in the product until that is ruled out. A retry or a longer wait would hide it."
	case f.Class == InternalRace:
		return TestOwner, "Make the test wait for the event that it needs, and not for a length of time."
	case f.Class == Environment:
		return PipelineOwner, "Pin that setting in the pipeline, or make the test independent of it."
	case f.Class == Broken:
		return TestOwner, "Fix the test or the code. It is no flake, so a quarantine would hide a defect."
	}
	return TestOwner, "If it keeps failing in CI, quarantine it with an owner and a date, and triage it again once more failures are recorded."
}
