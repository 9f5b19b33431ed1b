package confirm

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/company"
)

// maxReruns bounds the runs of one unit. Each leaves out more than the last, or follows a known
// flake, so only tests that are named anew every time could go on for ever.
const maxReruns = 20

// A unit is a first run and what later ones have added. Its Builder holds each test's first outcome.
type unit struct {
	result.Builder
	first *result.Unit

	// pending means that the unit has to run again.
	pending bool
	reruns  int
	// without are the quarantined tests that later runs leave out, since they failed again.
	without []result.Test
	// hung are the tests that never ended, so that they may not be left out.
	hung []result.Test
	// flaked counts, by ID, the failures in later runs of the known flakes that passed the first.
	flaked map[string]int
	// remarks are those of each test's first run.
	remarks []result.Remark
	// earlier holds the results of each run so far.
	earlier [][]*result.Result
	// cleanRuns are the runs that ended by themselves and with success.
	cleanRuns []*result.Unit
}

func newUnit(first *result.Unit) *unit {
	u := &unit{first: first, remarks: slices.Clone(first.Remarks), flaked: map[string]int{}}
	u.Errors = slices.Concat(first.Errors, first.Unrecorded)
	for _, r := range first.Results {
		u.Repeat(r)
	}
	u.noteHung(first)
	u.earlier = append(u.earlier, first.Results)
	return u
}

func (u *unit) noteHung(run *result.Unit) {
	if run.Crash == nil {
		return
	}
	for _, r := range run.Crash.Hung {
		u.hung = append(u.hung, r.Test)
	}
}

// nextStep returns the step that runs the unit again.
func (u *unit) nextStep() Step {
	return Step{Units: []string{u.first.Name}, Without: u.without, Seed: u.first.Ordering.Seed, Purpose: u.purpose()}
}

// purpose tells the user why the unit runs again.
func (u *unit) purpose() string {
	name := u.first.Name
	switch {
	case len(u.cleanRuns) > 0:
		return fmt.Sprintf("running %s once more, to see which words of its output change from run to run", name)
	case len(u.without) > 0:
		var leftOut []string
		for _, t := range u.without {
			leftOut = append(leftOut, t.Name())
		}
		return fmt.Sprintf("running %s without %s, which failed again", name, strings.Join(leftOut, ", "))
	case u.first.Partial:
		return fmt.Sprintf("running %s again, with the tests that only share the name of one that is left out", name)
	default:
		return fmt.Sprintf("running %s again, to confirm that a quarantined failure hid nothing", name)
	}
}

// learn takes in another run of the unit.
func (u *unit) learn(again *result.Unit, snapshot rule.Snapshot) {
	u.reruns++
	u.noteHung(again)
	for _, e := range slices.Concat(again.Errors, again.Unrecorded) {
		u.fail("when run again, "+e.Message, e.Detail)
	}
	u.addFirstOutcomes(again)

	if again.Clean {
		u.learnFromCleanRun(again, snapshot)
	} else if len(again.Errors) == 0 {
		u.learnFromFailures(again, snapshot)
	}
	u.earlier = append(u.earlier, again.Results)
}

// addFirstOutcomes adds the results of the tests that had not run before, and what those tests remarked.
func (u *unit) addFirstOutcomes(again *result.Unit) {
	for _, r := range again.Results {
		if u.Find(r.Test, r.Project) == nil {
			u.Repeat(r)
		}
	}
	for _, remark := range again.Remarks {
		if remark.By != nil && u.isFirstOutcome(remark.By) {
			u.remarks = append(u.remarks, remark)
		}
	}
}

func (u *unit) isFirstOutcome(r *result.Result) bool { return u.Find(r.Test, r.Project) == r }

// learnFromCleanRun takes a clean run as the proof, if it ran everything and explains every remark.
func (u *unit) learnFromCleanRun(clean *result.Unit, snapshot rule.Snapshot) {
	matches := rule.Match(snapshot.Rules, u.Results)
	u.cleanRuns = append(u.cleanRuns, clean)
	u.checkWhole(clean, matches)
	u.hung = nil
	u.pending = u.checkRemarks(matches)
}

// learnFromFailures blocks on a failure that is not quarantined, and else leaves the failed tests out of the next run.
func (u *unit) learnFromFailures(again *result.Unit, snapshot rule.Snapshot) {
	verdict := gate.Judge(result.Part{Report: result.Report{Results: again.Results}, Proof: result.Confirmed}, snapshot)
	matches := rule.Match(snapshot.Rules, again.Results)
	blocked, metFlake := false, false
	for _, reason := range verdict.Reasons {
		switch {
		case reason.Kind != gate.KindFailure:
		case u.mayHaveFlaked(reason.Result, matches):
			metFlake = true
		default:
			u.noteUnquarantinedFailure(reason)
			blocked = true
		}
	}
	if blocked {
		return
	}

	leftOutMore := u.leaveOut(verdict.Quarantined, matches)
	for _, t := range u.hung {
		if slices.ContainsFunc(u.without, t.Within) {
			u.fail(t.Name()+" never ended, which only a clean run with it can excuse, and it failed again", "")
			return
		}
	}
	if !leftOutMore && !metFlake || u.reruns >= maxReruns {
		u.fail("it could not be run without its quarantined tests", "")
	}
}

// mayHaveFlaked counts a failure in a later run, and reports whether it is a known flake's which its record can explain.
// Such a test is not left out, since it may fail whenever a quarantined one passes. The unit only runs once more.
func (u *unit) mayHaveFlaked(failed *result.Result, matches *rule.Matches) bool {
	evidence := matches.KnownFlake(failed)
	if evidence == nil || u.isFirstOutcome(failed) {
		return false
	}
	u.flaked[failed.ID()]++
	return u.flaked[failed.ID()] <= company.FailuresAllowed(evidence.Record)
}

// leaveOut keeps the failed ones among some quarantined tests out of later runs, and reports whether any is new.
func (u *unit) leaveOut(quarantined []gate.Quarantined, matches *rule.Matches) (anyNew bool) {
	for _, q := range quarantined {
		r := q.Result
		// A parent that is excused only for its subtests has no rule of its own, and still has to run.
		if !r.Fails() || !matches.Covers(r) {
			continue
		}
		if alreadyOut := slices.ContainsFunc(u.without, r.Within); !alreadyOut {
			u.without = append(u.without, r.Test)
			anyNew = true
		}
	}
	u.without = outermost(u.without)
	return anyNew
}

// outermost returns the tests that are no subtests of others among them, since a test takes its subtests with it.
func outermost(tests []result.Test) []result.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t result.Test) bool {
		parent, hasParent := t.Parent()
		return hasParent && slices.ContainsFunc(tests, parent.Within)
	})
}

// noteUnquarantinedFailure makes sure that a failure in a later run blocks.
func (u *unit) noteUnquarantinedFailure(reason gate.Reason) {
	failed := reason.Result
	first := u.Find(failed.Test, failed.Project)
	if first == failed {
		return // This is the test's first outcome, which the gate will see.
	}
	switch {
	case first.BySubtests: // Its failure has turned out to be its own.
		first.BySubtests = false
		first.Attempts[len(first.Attempts)-1].Failures = failed.Failures()
	case len(u.without) > 0:
		u.fail(failed.Name()+" failed in the run without "+u.without[0].Name()+"; if it needs that test, quarantine it too",
			reason.Detail)
	default:
		u.fail(failed.Name()+" failed in the confirming run", strings.TrimSpace(reason.Detail+"\n"+reason.Advice))
	}
}

// fail records an error outside tests, with the unit as its scope.
func (u *unit) fail(message, detail string) { u.Fail(u.first.Name, message, detail) }
