// Package rerun decides whether to run a whole command again, and what that proves. It does no I/O.
//
// It is for a command whose runner sickbay does not know. A quarantined failure may have stopped that command
// anywhere, before a later test or a later step, so only a clean run of all of it shows that nothing was hidden.
// A test's first outcome stands. A later run can only add tests that had none, or add reasons to block.
package rerun

import (
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Most is how often a command is run again.
const Most = 2

// A Confirmation is what is known so far of one command.
type Confirmation struct {
	// Runs counts those after the first.
	Runs int

	part     result.Part
	known    result.Builder
	snapshot rule.Snapshot
}

// New starts from a command's first run.
func New(first result.Part, snapshot rule.Snapshot) *Confirmation {
	c := &Confirmation{part: first, snapshot: snapshot}
	for _, r := range first.Results {
		c.known.Repeat(r)
	}
	return c
}

// Needed reports whether another run is worth making: quarantined tests have failed, and proof is all that is lacking.
func (c *Confirmation) Needed() bool {
	if c.Runs == Most || c.part.Proof.Excuses() {
		return false
	}
	v := c.judgeAsProven(c.Part())
	return v.Decision == gate.Pass && v.Excused() > 0
}

func (c *Confirmation) judgeAsProven(part result.Part) gate.Verdict {
	part.Proof = result.Confirmed
	return gate.Judge(part, c.snapshot)
}

// Learn takes in another run. Standing are the results in reports of earlier runs that it left as they were,
// as a build tool does for a task that is up to date. Output is what it printed.
func (c *Confirmation) Learn(again result.Part, standing []*result.Result, output string) {
	c.Runs++
	again.FailureCodes = slices.Concat(again.FailureCodes, c.part.FailureCodes)
	failed := slices.ContainsFunc(again.Results, (*result.Result).Fails)
	if !failed && *again.ExitCode != 0 {
		c.fail(fmt.Sprintf("no test failed, and yet it exited with code %d, so the quarantined failure hid another", *again.ExitCode), output)
	}
	for _, reason := range c.judgeAsProven(again).Reasons {
		c.weigh(reason, failed)
	}
	clean := !failed && len(c.part.Errors) == 0
	if clean {
		c.confirmIfWhole(again.Results, standing)
	}
	for _, r := range again.Results {
		if c.known.Find(r.Test, r.Project) == nil {
			c.known.Repeat(r)
		}
	}
}

// weigh blocks on a reason that a later run gave, unless it is told in another way.
func (c *Confirmation) weigh(reason gate.Reason, testsFailed bool) {
	switch {
	case reason.Kind == gate.KindFailure && c.known.Find(reason.Result.Test, reason.Result.Project) == nil:
		// This is the test's first outcome, which the gate will see.
	case !testsFailed && (reason.Kind == gate.KindExitCode || reason.Kind == gate.KindNoTests):
		// The exit code has its own message, and confirmIfWhole names a test that did not run.
	default:
		c.fail(reason.Message, reason.Detail)
	}
}

// confirmIfWhole takes a clean run as the proof, unless it was clean for running less.
func (c *Confirmation) confirmIfWhole(clean, standing []*result.Result) {
	var ran result.Builder
	// Titles may be made up anew in each run, so a scope that has as many tests as before lacks none.
	surplus := map[string]int{}
	for _, r := range slices.Concat(clean, standing) {
		if r.Outcome != result.Skipped && !r.Fails() && ran.Find(r.Test, r.Project) == nil {
			ran.Repeat(r)
			surplus[r.Scope]++
		}
	}
	earlier := slices.DeleteFunc(slices.Clone(c.known.Results), func(r *result.Result) bool { return r.Outcome == result.Skipped })
	for _, r := range earlier {
		surplus[r.Scope]--
	}
	for _, r := range earlier {
		absent := ran.Find(r.Test, r.Project) == nil
		if absent && (r.Fails() || surplus[r.Scope] < 0) {
			c.fail("it did not run "+r.String()+", so its clean exit proves nothing", "")
			return
		}
	}
	c.part.Proof = result.Confirmed
	c.part.Unproven = ""
}

func (c *Confirmation) fail(message, detail string) {
	c.part.Errors = append(slices.Clip(c.part.Errors), result.Error{Message: "when the command was run again, " + message, Detail: detail})
}

// Part returns the job with all that has been learned.
func (c *Confirmation) Part() result.Part {
	part := c.part
	part.Results = c.known.Results
	if c.Runs == Most && part.Proof != result.Confirmed {
		part.Unproven = fmt.Sprintf("The command was run %d more times, and never came out clean. %s", Most, part.Unproven)
	}
	return part
}
