// Package confirm decides what to run again when a quarantined test has failed
// under a runner that cannot mute it, and what those runs prove. It does no I/O.
//
// Confirming is not retrying. A test's first outcome stands, and a later run
// can only add tests that had none, or add reasons to block.
package confirm

import (
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Step is one more run: of a unit again, or of all that never started.
type Step struct {
	Units []string
	// Without are quarantined tests to leave out, since they failed again.
	Without []result.Test
	// Seed repeats the order of the unit's first run.
	Seed string
	// Purpose says what the step is for, in words for the user.
	Purpose string
}

// A Confirmation is what is known so far of one job's units.
type Confirmation struct {
	// part holds all of the job that belongs to no unit.
	part     result.Part
	snapshot rule.Snapshot
	units    []*unit
	// unstarted names the units that the command asks for, and that have not run yet.
	unstarted []string
	// errors are those of later runs that belong to no one unit.
	errors []result.Error
}

// Unconfirmed returns a part with the results and errors of its first units added, as they stand with nothing run again.
func Unconfirmed(part result.Part, first []*result.Unit) result.Part {
	for _, u := range first {
		part.Results = append(part.Results, u.Results...)
		part.Errors = append(part.Errors, u.Errors...)
		part.Errors = append(part.Errors, u.Unrecorded...)
		if u.Ordering.Name != "" {
			part.Orderings = append(part.Orderings, u.Ordering)
		}
	}
	for _, u := range first {
		if u.Crash != nil {
			part.Errors = append(part.Errors, u.Crash.Error)
		}
	}
	return part
}

// New starts from a job's first run: its units, and the part that Unconfirmed made of them.
func New(part result.Part, first []*result.Unit, snapshot rule.Snapshot) *Confirmation {
	c := &Confirmation{part: withoutUnits(part, first), snapshot: snapshot}
	c.addUnits(first)
	return c
}

// withoutUnits undoes Unconfirmed, since each unit keeps its own results and errors from here on.
func withoutUnits(part result.Part, first []*result.Unit) result.Part {
	ofUnits := map[result.Error]int{}
	for _, e := range Unconfirmed(result.Part{}, first).Errors {
		ofUnits[e]++
	}
	var others []result.Error
	for _, e := range part.Errors {
		if ofUnits[e] > 0 {
			ofUnits[e]--
		} else {
			others = append(others, e)
		}
	}
	part.Results = nil
	part.Orderings = nil
	part.Errors = others
	return part
}

// addUnits takes in the first run of some units, and marks those that need confirming.
func (c *Confirmation) addUnits(first []*result.Unit) {
	known := len(c.units)
	for _, run := range first {
		c.units = append(c.units, newUnit(run))
	}

	// Any failed attempt counts: a runner's own retry runs the test alone, and so proves nothing.
	matches := rule.Match(c.snapshot.Rules, c.results())
	isQuarantinedFailure := func(r *result.Result) bool { return r.FailedAnAttempt() && matches.Covers(r) }
	for _, u := range c.units[known:] {
		u.pending = u.first.Partial || slices.ContainsFunc(u.Results, isQuarantinedFailure)
	}
}

// Expect gives the units that the job would have run had nothing stopped it.
func (c *Confirmation) Expect(planned []string) {
	started := map[string]bool{}
	for _, u := range c.units {
		started[u.first.Name] = true
	}
	c.unstarted = slices.DeleteFunc(slices.Clone(planned), func(name string) bool { return started[name] })
}

// Next returns the next run to make. There is none once everything is
// confirmed, or once the run blocks whatever else may be found.
func (c *Confirmation) Next() (Step, bool) {
	if c.finished() || c.blocksAnyway() {
		return Step{}, false
	}
	for _, u := range c.units {
		if u.pending {
			return u.nextStep(), true
		}
	}
	return Step{Units: c.unstarted, Purpose: fmt.Sprintf("running what never started (%d more)", len(c.unstarted))}, true
}

// finished reports whether every unit has run, and none waits to run again.
func (c *Confirmation) finished() bool {
	anyPending := slices.ContainsFunc(c.units, func(u *unit) bool { return u.pending })
	return !anyPending && len(c.unstarted) == 0
}

// blocksAnyway reports whether the gate has a reason to block that no further run could lift.
func (c *Confirmation) blocksAnyway() bool {
	part := c.part.WithProof(result.Confirmed)
	part.Results = c.results()
	part.Errors = c.lastingErrors()
	for _, reason := range gate.Judge(part, c.snapshot).Reasons {
		if reason.Kind != gate.KindNoTests { // A unit that has yet to run may have some.
			return true
		}
	}
	return false
}

// Learn takes in what a step's run gave. The failure codes are those by which the runner says that only tests failed.
func (c *Confirmation) Learn(step Step, runs []*result.Unit, exitCode int, failureCodes []int) {
	repeated := c.pendingUnit(step.Units[0])
	var firstRuns []*result.Unit
	ranAsAsked := false
	allClean := true
	for _, run := range runs {
		allClean = allClean && run.Clean
		ranAsAsked = ranAsAsked || slices.Contains(step.Units, run.Name)
		if repeated != nil && run.Name == repeated.first.Name {
			repeated.learn(run, c.snapshot)
		} else {
			firstRuns = append(firstRuns, run)
		}
	}
	c.addUnits(firstRuns)
	c.Expect(c.unstarted)

	exitExplained := exitCode == 0 || !allClean && slices.Contains(failureCodes, exitCode)
	if !ranAsAsked || !exitExplained {
		c.errors = append(c.errors, result.Error{
			Scope:   step.Units[0],
			Message: fmt.Sprintf("the confirming run exited with code %d and did not account for it", exitCode),
		})
	}
}

// pendingUnit returns the unit of a name if it waits to run again, and else nil.
func (c *Confirmation) pendingUnit(name string) *unit {
	for _, u := range c.units {
		if u.pending && u.first.Name == name {
			return u
		}
	}
	return nil
}

// Part returns the job with all that has been learned.
func (c *Confirmation) Part() result.Part {
	part := c.part.WithProof(result.Confirmed)
	if !c.finished() {
		part = c.part.WithProof(result.NoProof)
		part.Unproven = "The run that was to confirm it did not finish."
	}

	part.Results = c.results()
	part.Errors = c.lastingErrors()
	for _, u := range c.units {
		if u.first.Ordering.Name != "" {
			part.Orderings = append(part.Orderings, u.first.Ordering)
		}
		if u.first.Crash != nil && len(u.cleanRuns) == 0 { // A clean run shows all that the crash cut short.
			part.Errors = append(part.Errors, u.first.Crash.Error)
		}
	}
	return part
}

func (c *Confirmation) results() []*result.Result {
	var all []*result.Result
	for _, u := range c.units {
		all = append(all, u.Results...)
	}
	return all
}

// lastingErrors returns the errors that no later run can lift.
func (c *Confirmation) lastingErrors() []result.Error {
	all := slices.Concat(c.part.Errors, c.errors)
	for _, u := range c.units {
		all = append(all, u.Errors...)
	}
	return all
}
