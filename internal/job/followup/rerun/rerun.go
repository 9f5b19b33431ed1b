// Package rerun decides whether to run a whole command again, and what that proves. It does no I/O.
//
// It is for a command whose runner can do no more than run it. A quarantined failure may have stopped that command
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

// Most is how often a command is run again, at most.
const Most = 2

// A Confirmation is what is known so far of one command.
type Confirmation struct {
	// Runs counts the runs after the first.
	Runs int

	part result.Part
	// known holds each test's first outcome.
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
	// A test that is broken at the base commit would fail again, so no run could be clean.
	isInherited := func(q gate.Quarantined) bool { return q.Rule.Inherited != nil }
	return v.Decision == gate.Pass && v.Excused() > 0 && !slices.ContainsFunc(v.Quarantined, isInherited)
}

// judgeAsProven returns the verdict that a part would have if proof were not in question.
func (c *Confirmation) judgeAsProven(part result.Part) gate.Verdict {
	return gate.Judge(part.WithProof(result.Confirmed), c.snapshot)
}

// Learn takes in another run. Standing are the results in reports of earlier runs that it left as they were,
// as a build tool does for a task that is up to date. Output is what it printed.
func (c *Confirmation) Learn(again result.Part, standing []*result.Result, output string) {
	c.Runs++
	again.FailureCodes = slices.Concat(again.FailureCodes, c.part.FailureCodes)
	testsFailed := slices.ContainsFunc(again.Results, (*result.Result).Fails)

	switch {
	case again.ExitCode == nil:
		c.fail("its exit code was not known, so it proves nothing", output)
	case !testsFailed && *again.ExitCode != 0:
		const format = "no test failed, and yet it exited with code %d, so the quarantined failure hid another"
		c.fail(fmt.Sprintf(format, *again.ExitCode), output)
	}
	for _, reason := range c.judgeAsProven(again).Reasons {
		if !c.isToldElsewhere(reason, testsFailed) {
			c.fail(reason.Message, reason.Detail)
		}
	}

	if clean := !testsFailed && len(c.part.Errors) == 0; clean {
		c.confirmIfWhole(slices.Concat(again.Results, standing))
	}
	for _, r := range again.Results {
		if c.known.Find(r.Test, r.Project) == nil {
			c.known.Repeat(r)
		}
	}
}

// isToldElsewhere reports whether a reason that a later run gave will block in another way, and so needs no error.
func (c *Confirmation) isToldElsewhere(reason gate.Reason, testsFailed bool) bool {
	if reason.Kind == gate.KindFailure {
		// The gate will see a test's first outcome.
		return c.known.Find(reason.Result.Test, reason.Result.Project) == nil
	}
	// The exit code has its own message, and confirmIfWhole names a test that did not run.
	return !testsFailed && (reason.Kind == gate.KindExitCode || reason.Kind == gate.KindNoTests)
}

// confirmIfWhole takes a clean run as the proof, unless it was clean for running less.
func (c *Confirmation) confirmIfWhole(clean []*result.Result) {
	if lost := c.lostTest(clean); lost != nil {
		c.fail("it did not run "+lost.String()+", so its clean exit proves nothing", "")
		return
	}
	c.part = c.part.WithProof(result.Confirmed)
	c.part.Unproven = ""
}

// lostTest returns a test that ran before and did not pass in a clean run, or nil.
// Titles may be made up anew in each run, so a scope that has as many tests as before lacks none that passed.
func (c *Confirmation) lostTest(clean []*result.Result) *result.Result {
	var passed result.Builder
	gainByScope := map[string]int{}
	for _, r := range clean {
		if r.Outcome == result.Skipped || r.Fails() {
			continue
		}
		if passed.Find(r.Test, r.Project) == nil {
			passed.Repeat(r)
			gainByScope[r.Scope]++
		}
	}

	var ranBefore []*result.Result
	for _, r := range c.known.Results {
		if r.Outcome != result.Skipped {
			ranBefore = append(ranBefore, r)
			gainByScope[r.Scope]--
		}
	}

	for _, r := range ranBefore {
		absent := passed.Find(r.Test, r.Project) == nil
		mayBeRenamed := !r.Fails() && gainByScope[r.Scope] >= 0
		if absent && !mayBeRenamed {
			return r
		}
	}
	return nil
}

// fail records an error outside tests.
func (c *Confirmation) fail(message, detail string) {
	e := result.Error{Message: "when the command was run again, " + message, Detail: detail}
	c.part.Errors = append(slices.Clip(c.part.Errors), e)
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
