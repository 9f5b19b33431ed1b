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
	part      result.Part
	snapshot  rule.Snapshot
	units     []*unit
	unstarted []string
	errors    []result.Error // of no one unit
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
	c.adopt(first)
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

// adopt takes in the first run of some units.
func (c *Confirmation) adopt(first []*result.Unit) {
	from := len(c.units)
	for _, u := range first {
		c.units = append(c.units, newUnit(u))
	}
	// Any failed attempt counts: a runner's own retry runs the test alone, and so proves nothing.
	matches := rule.Match(c.snapshot.Rules, c.results())
	for _, u := range c.units[from:] {
		u.pending = u.first.Partial || slices.ContainsFunc(u.Results, func(r *result.Result) bool {
			return r.FailedAnAttempt() && matches.Covers(r)
		})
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
	i := slices.IndexFunc(c.units, func(u *unit) bool { return u.pending })
	switch {
	case i < 0 && len(c.unstarted) == 0, c.blocked():
		return Step{}, false
	case i < 0:
		return Step{Units: c.unstarted, Purpose: fmt.Sprintf("running what never started (%d more)", len(c.unstarted))}, true
	}
	return c.units[i].next(), true
}

func (c *Confirmation) blocked() bool {
	part := c.part
	part.Proof, part.Results, part.Errors = result.Confirmed, c.results(), c.settledErrors()
	return slices.ContainsFunc(gate.Judge(part, c.snapshot).Reasons, func(r gate.Reason) bool { return r.Kind != gate.KindNoTests })
}

// Learn takes in what a step's run gave.
func (c *Confirmation) Learn(step Step, units []*result.Unit, exitCode int, failureCodes []int) {
	again := slices.IndexFunc(c.units, func(u *unit) bool { return u.pending && u.first.Name == step.Units[0] })
	var fresh []*result.Unit
	progress, allClean := false, true
	for _, u := range units {
		allClean = allClean && u.Clean
		progress = progress || slices.Contains(step.Units, u.Name)
		if again >= 0 && u.Name == step.Units[0] {
			c.units[again].learn(u, c.snapshot)
		} else {
			fresh = append(fresh, u)
		}
	}
	c.adopt(fresh)
	c.Expect(c.unstarted)
	if !progress || exitCode != 0 && (allClean || !slices.Contains(failureCodes, exitCode)) {
		c.errors = append(c.errors, result.Error{
			Scope: step.Units[0], Message: fmt.Sprintf("the confirming run exited with code %d and did not account for it", exitCode),
		})
	}
}

// Part returns the job with all that has been learned.
func (c *Confirmation) Part() result.Part {
	part := c.part
	part.Results, part.Errors, part.Proof = c.results(), c.settledErrors(), result.Confirmed
	for _, u := range c.units {
		if u.first.Ordering.Name != "" {
			part.Orderings = append(slices.Clip(part.Orderings), u.first.Ordering)
		}
		if !u.confirmed && u.first.Crash != nil {
			part.Errors = append(part.Errors, u.first.Crash.Error)
		}
		if u.pending || len(c.unstarted) > 0 {
			part.Proof, part.Unproven = result.NoProof, "The run that was to confirm it did not finish."
		}
	}
	return part
}

func (c *Confirmation) results() (all []*result.Result) {
	for _, u := range c.units {
		all = append(all, u.Results...)
	}
	return all
}

// settledErrors returns the errors that no later run can lift.
func (c *Confirmation) settledErrors() []result.Error {
	all := slices.Concat(c.part.Errors, c.errors)
	for _, u := range c.units {
		all = append(all, u.Errors...)
	}
	return all
}
