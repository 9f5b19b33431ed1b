package company

import (
	"fmt"
	"math"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

const (
	// unluckyShare is how often, at most, a flake fails all its reruns by chance.
	unluckyShare = 0.01
	// fewestReruns and mostReruns bound how many a known flake may fail.
	fewestReruns, mostReruns = 2, 12
	// newcomerReruns is how many a test that has never flaked may fail, before it is taken to be broken.
	newcomerReruns = 3
	// mostUnclearReruns is how many a test may pass without that settling anything.
	mostUnclearReruns = 8
)

// FailuresAllowed returns how many reruns a flake may fail before its record can no longer explain that.
// It goes by the highest rate that the record allows.
func FailuresAllowed(record rule.FlakeRecord) int {
	highest := triage.NewTally(record.Runs, record.Failed).High
	if record.Runs == 0 || highest >= 1 {
		return mostReruns
	}
	needed := int(math.Ceil(math.Log(unluckyShare) / math.Log(highest)))
	return min(max(needed, fewestReruns), mostReruns)
}

// A hearing is the reruns of one failed test.
type hearing struct {
	usualCompany
	// isNewcomer means that the test has never flaked, so that a pass excuses nothing by itself.
	isNewcomer      bool
	failuresAllowed int

	reruns   result.Reruns
	attempts []result.Attempt
	unclear  int
	// unvouched are the tests of the company that have failed in each rerun which the subject passed.
	// It is nil before the first of those.
	unvouched []*result.Result
	// needsSeed means that the runner has kept to the order only, if at all, with the first run's seed.
	needsSeed bool

	place place
	// failuresAmidLeftovers are not held against the test, which may be unable to pass after any run of its suite.
	failuresAmidLeftovers int
	// passWithout holds the attempts of a pass without the leftovers, while another process's file is still suspected.
	passWithout []result.Attempt
	// suite is the company to fall back on if that seems so. It has no subject if the whole suite must not run.
	suite usualCompany
}

func (h *hearing) isLost() bool { return h.reruns.Failed >= h.failuresAllowed || h.reruns.Doubt != "" }

func (h *hearing) isOpen() bool { return !h.reruns.Passed && !h.isLost() }

// step returns the rerun to make for this hearing.
func (h *hearing) step() PlannedRerun {
	step := PlannedRerun{Subject: h.subject, Tests: h.tests(), Workers: 1, WithoutLeftovers: h.place == withoutLeftovers}
	if h.isUnknown {
		step.Tests = nil
	}
	if h.isUnknown || h.subject.Concurrent {
		step.Workers = 0
	}
	// The same seed would also give the same random numbers, and with them the same failure.
	if h.needsSeed {
		step.Seed = h.seed
	}
	step.Purpose = fmt.Sprintf("rerunning %s in its usual company, up to %d times", h.subject, h.failuresAllowed)
	if h.place == amidLeftovers {
		step.Purpose = fmt.Sprintf("rerunning %s in the checkout, with the files that other processes left", h.subject)
	}
	return step
}

// learn takes in a rerun. If that was made for another test, it counts only if it had this one's company too.
func (h *hearing) learn(rerun result.Part, ran *result.Builder, isOwn bool) {
	again := ran.FindLike(h.subject)
	if again == nil || again.Outcome == result.Skipped {
		if isOwn {
			h.reruns.Doubt = "a rerun did not reach it" + troubleOf(rerun)
		}
		return
	}
	if again.Outcome == result.Failed {
		if isOwn || h.absentFrom(rerun.Report, ran) == nil {
			h.noteFailure(again)
		}
		return
	}

	doubt := h.doubtOfPass(rerun, ran, isOwn)
	switch {
	case doubt == "":
		h.notePass(again)
	case isOwn:
		h.unclear++
		if h.unclear >= mostUnclearReruns {
			h.reruns.Doubt = doubt
		}
	}
}

// doubtOfPass says why a rerun that the subject passed does not settle the matter, or returns "".
func (h *hearing) doubtOfPass(rerun result.Part, ran *result.Builder, isOwn bool) string {
	if trouble := troubleOf(rerun); trouble != "" {
		return "it passed only in reruns that went wrong" + trouble
	}
	if absent := h.absentFrom(rerun.Report, ran); absent != nil {
		doubt := fmt.Sprintf("it passed only in a rerun in which %s did not have its usual place", absent)
		hasSeedToTry := h.seed != "" && !h.needsSeed
		if isOwn && !hasSeedToTry {
			h.reruns.Doubt = doubt
		}
		h.needsSeed = h.needsSeed || isOwn
		return doubt
	}

	failed := h.newlyFailed(ran)
	if h.unvouched != nil {
		failed = slices.DeleteFunc(failed, func(r *result.Result) bool { return !slices.Contains(h.unvouched, r) })
	}
	if len(failed) == 0 {
		return ""
	}
	h.unvouched = failed
	return fmt.Sprintf("it passed only in reruns in which %s failed", failed[0])
}

// troubleOf returns the end of a sentence that says what went wrong in a rerun besides its tests, or "".
func troubleOf(rerun result.Part) string {
	if len(rerun.Errors) == 0 {
		return ""
	}
	return ": " + rerun.Errors[0].String()
}
