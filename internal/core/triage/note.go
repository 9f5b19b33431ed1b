package triage

import (
	"slices"

	"sickbay/internal/core/culprit"
)

// A Class is a kind of cause.
type Class string

// The classes of cause.
const (
	StateLeakage    Class = "state-leakage"    // A test leaves state behind, in the suite's usual order.
	OrderDependence Class = "order-dependence" // The subject passes only in some orders.
	Randomness      Class = "randomness"       // A seed decides the outcome.
	ProductRace     Class = "product-race"     // A data race was detected in the code under test.
	InternalRace    Class = "internal-race"    // The subject fails at a rate alone, by a race in itself or in the product.
	Environment     Class = "environment"      // A setting of the machine decides the outcome.
	Broken          Class = "broken"           // The subject never passes, so it is no flake.
	Unresolved      Class = "unresolved"       // No cause was found.
)

// Classes lists all classes. Where a test has causes of two classes, the earlier one is to be fixed first.
var Classes = []Class{StateLeakage, OrderDependence, Randomness, ProductRace, InternalRace, Environment, Broken, Unresolved}

// A Finding is one cause of the subject's failures, and how to see it.
type Finding struct {
	Class Class `json:"classification"`
	// Culprits are the tests that make the subject fail. If Needs is set, they are the tests that it needs to pass.
	Culprits []Ref `json:"culprits,omitempty"`
	Needs    bool  `json:"needs,omitzero"`
	// Conditions are those under which the subject fails.
	Conditions Conditions `json:"conditions"`
	// Baseline is how often the subject failed under the conditions. It is empty for a cause that was not confirmed.
	Baseline Tally  `json:"baseline"`
	Summary  string `json:"summary"`
	// Source is the source of chance that decides the outcome, and Spread counts the runs with one seed of it after another.
	Source Lever `json:"source,omitempty" enum:"hash,random,iteration"`
	Spread Tally `json:"spread,omitzero"`
	// Hint is what the failures of a race say, which suggests whose race it is.
	Hint FailureKind `json:"hint,omitempty" enum:"data-race,wrong-value,late,other"`
	// Command is a command of the runner's own that shows the failure, if there is one.
	Command []string `json:"command,omitempty"`
	// Tries is how often to run the command to be nearly sure of a failure.
	Tries int `json:"tries,omitzero"`
}

// A Note is the result of a triage. It has the same shape whatever was found.
type Note struct {
	Test           Ref       `json:"test"`
	Classification Class     `json:"classification" enum:"state-leakage,order-dependence,randomness,product-race,internal-race,environment,broken,unresolved"`
	Polluters      []string  `json:"polluters" doc:"The names of the tests that the findings blame"`
	Findings       []Finding `json:"findings" doc:"The causes that were found, in the order in which to fix them"`
	Leaks          []Leak    `json:"leaks,omitzero" doc:"What the polluters change. Notes of the first release have no list"`
	// MorePolluters means that the search for polluters ended before the subject had passed among all the other tests.
	MorePolluters bool `json:"morePolluters,omitzero" doc:"Whether more polluters may remain"`

	// The evidence, check by check.
	Solo        Tally        `json:"solo" doc:"The first few runs of the test alone"`
	Alone       Tally        `json:"alone" doc:"All runs of the test alone, including the solo runs"`
	InProcess   Tally        `json:"inProcess,omitzero" doc:"The runs of the test alone, one after another in a process"`
	InSuite     Tally        `json:"inSuite" doc:"The runs of the test in its suite's usual order"`
	Sporadic    *Sporadic    `json:"sporadic,omitzero" doc:"Where the test failed most, if no finding explains its failures"`
	SeedReplay  []string     `json:"seedReplay" doc:"What the runs in other orders and with other seeds showed, in sentences"`
	Environment []string     `json:"environment" doc:"What the runs with other settings showed, in sentences"`
	Differences []Difference `json:"differences" doc:"The settings that differ between failing and passing runs, most telling first"`
	Failure     Lead         `json:"failure,omitzero"`
	FailedCases []string     `json:"failedCases,omitempty" doc:"The test's subtests or parameter sets that failed"`

	// Where the flake came from, if that was asked.
	Culprit string                `json:"culprit,omitempty" doc:"The full hash of the commit that brought the flake in"`
	Since   *culprit.CommitSearch `json:"since,omitzero" doc:"What the search for that commit found"`

	// What to do next.
	Owner     Route  `json:"owner"`
	Action    string `json:"action"`
	Reproduce string `json:"reproduce,omitempty"`
	Verify    string `json:"verify,omitempty"`
	// Expiry is when the test's quarantine ends, if it is Quarantined.
	// Otherwise it is the expiry that the command in Quarantine would give it.
	Expiry      string `json:"expiry"`
	Quarantined bool   `json:"quarantined"`
	Quarantine  string `json:"quarantine,omitempty"`

	// How the triage went.
	HashSeed      int     `json:"hashSeed,omitzero" doc:"The hash seed of the runs that name no other"`
	Runs          int     `json:"runs"`
	BisectionRuns int     `json:"bisectionRuns"`
	Seconds       float64 `json:"seconds"`
	Stopped       string  `json:"stopped,omitempty" doc:"What ended the triage early, if anything did"`
	Earlier       string  `json:"earlier,omitempty" doc:"The earlier note that this triage started from"`
}

// SawFailure reports whether the triage made the test fail, so that it knows what a fix must stop.
func (n Note) SawFailure() bool {
	return n.HasBaseline() || n.InSuite.Failed > 0 || n.Sporadic != nil
}

// HasBaseline reports whether a finding has conditions under which the test was seen to fail.
func (n Note) HasBaseline() bool {
	return slices.ContainsFunc(n.Findings, func(f Finding) bool { return f.Baseline.Failed > 0 })
}
