package confirm

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// maxReruns bounds the runs of one unit. Each leaves out more than the last, so
// only tests that are named anew every time could go on for ever.
const maxReruns = 20

// A unit is a first run and what later ones have added.
type unit struct {
	result.Builder
	first *result.Unit

	pending, confirmed bool
	reruns             int
	without            []result.Test
	hung               []result.Test   // never ended, so they may not be left out
	remarks            []result.Remark // from each test's first run
	// earlier holds the results of each run so far, and clean the runs that were.
	earlier [][]*result.Result
	clean   []*result.Unit
}

func newUnit(first *result.Unit) *unit {
	u := &unit{first: first, remarks: slices.Clone(first.Remarks)}
	u.Errors = slices.Concat(first.Errors, first.Unrecorded)
	for _, r := range first.Results {
		u.Repeat(r)
	}
	u.noteHung(first)
	u.earlier = append(u.earlier, first.Results)
	return u
}

func (u *unit) noteHung(run *result.Unit) {
	if run.Crash != nil {
		for _, r := range run.Crash.Hung {
			u.hung = append(u.hung, r.Test)
		}
	}
}

func (u *unit) next() Step {
	step := Step{Units: []string{u.first.Name}, Without: u.without, Seed: u.first.Ordering.Seed}
	switch {
	case len(u.clean) > 0:
		step.Purpose = fmt.Sprintf("running %s once more, to see which words of its output change from run to run", u.first.Name)
	case len(u.without) > 0:
		var names []string
		for _, t := range u.without {
			names = append(names, t.Name())
		}
		step.Purpose = fmt.Sprintf("running %s without %s, which failed again", u.first.Name, strings.Join(names, ", "))
	case u.first.Partial:
		step.Purpose = fmt.Sprintf("running %s again, with the tests that only share the name of one that is left out", u.first.Name)
	default:
		step.Purpose = fmt.Sprintf("running %s again, to confirm that a quarantined failure hid nothing", u.first.Name)
	}
	return step
}

// learn takes in another run of the unit.
func (u *unit) learn(again *result.Unit, snapshot rule.Snapshot) {
	u.reruns++
	u.noteHung(again)
	for _, e := range slices.Concat(again.Errors, again.Unrecorded) {
		u.fail("when run again, "+e.Message, e.Detail)
	}
	for _, r := range again.Results {
		if u.Find(r.Test, r.Project) == nil {
			u.Repeat(r)
		}
	}
	for _, m := range again.Remarks {
		if m.By != nil && u.Find(m.By.Test, m.By.Project) == m.By { // from a test's first outcome
			u.remarks = append(u.remarks, m)
		}
	}
	if again.Clean {
		matches := rule.Match(snapshot.Rules, u.Results)
		u.clean = append(u.clean, again)
		u.checkWhole(again, matches)
		u.hung = nil
		settled := u.checkRemarks(matches)
		u.pending, u.confirmed = !settled, true
	} else if len(again.Errors) == 0 {
		u.weighFailures(again, snapshot)
	}
	u.earlier = append(u.earlier, again.Results)
}

// weighFailures blocks on a failure that is not quarantined, and else leaves the failed tests out.
func (u *unit) weighFailures(again *result.Unit, snapshot rule.Snapshot) {
	verdict := gate.Judge(result.Part{Report: result.Report{Results: again.Results}, Proof: result.Confirmed}, snapshot)
	blocked := false
	for _, reason := range verdict.Reasons {
		if reason.Kind == gate.KindFailure {
			u.failedAgain(reason)
			blocked = true
		}
	}
	if blocked {
		return
	}
	before := len(u.without)
	matches := rule.Match(snapshot.Rules, again.Results)
	for _, q := range verdict.Quarantined {
		// A parent that only failed with its subtests still has to run.
		if r := q.Result; r.Fails() && matches.Covers(r) && !slices.ContainsFunc(u.without, r.Within) {
			u.without = append(u.without, r.Test)
		}
	}
	progress := len(u.without) > before
	u.without = outermost(u.without)
	for _, t := range u.hung {
		if slices.ContainsFunc(u.without, t.Within) {
			u.fail(t.Name()+" never ended, which only a clean run with it can excuse, and it failed again", "")
			return
		}
	}
	if !progress || u.reruns >= maxReruns {
		u.fail("it could not be run without its quarantined tests", "")
	}
}

// outermost returns the tests that are no subtests of others among them, since a test takes its subtests with it.
func outermost(tests []result.Test) []result.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t result.Test) bool {
		parent, hasParent := t.Parent()
		return hasParent && slices.ContainsFunc(tests, parent.Within)
	})
}

// failedAgain records an unquarantined failure in a later run.
func (u *unit) failedAgain(reason gate.Reason) {
	switch r, first := reason.Result, u.Find(reason.Result.Test, reason.Result.Project); {
	case first == r: // this is its first outcome, which the gate will see
	case first.BySubtests: // its failure has turned out to be its own
		first.BySubtests = false
		first.Attempts[len(first.Attempts)-1].Failures = r.Failures()
	case len(u.without) > 0:
		u.fail(r.Name()+" failed in the run without "+u.without[0].Name()+"; if it needs that test, quarantine it too", reason.Detail)
	default:
		u.fail(r.Name()+" failed in the confirming run", strings.TrimSpace(reason.Detail+"\n"+reason.Advice))
	}
}

func (u *unit) fail(message, detail string) { u.Fail(u.first.Name, message, detail) }
