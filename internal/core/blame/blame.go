// Package blame decides whose a failure is: the change's, a known flake's, or the base commit's. It also decides which
// of the base commit's failures a pull request may be excused. It does no I/O.
//
// What counts is the target branch as it was at the base commit, and not as it is now.
package blame

import (
	"fmt"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Charge is as much of a blocking failure as it takes to say whose it is.
type Charge struct {
	TestID     string   `json:"testId"`
	Project    string   `json:"project,omitempty"`
	Label      string   `json:"label,omitempty"`
	Signatures []string `json:"signatures" minItems:"1" doc:"The IDs of its failures' signatures"`
	PassedToo  bool     `json:"passedToo,omitzero" doc:"The test also passed, on a retry or a rerun"`
	Persistent bool     `json:"persistent,omitzero" doc:"The test failed all its reruns, or too many attempts for a flake"`
	Unsettled  bool     `json:"unsettled,omitzero" doc:"The test failed several reruns and passed none, before they were cut short"`
}

// ChargeOf returns the charge for a failed result.
func ChargeOf(r *result.Result) Charge {
	charge := Charge{TestID: r.ID(), Project: r.Project, Label: r.Label, Signatures: SignatureIDs(r.Signatures())}
	charge.PassedToo = r.PassedOnce() || r.Reruns != nil && r.Reruns.Passed
	if r.Reruns != nil {
		// Reruns that were cut short show no break, however many attempts they added. They may still put a flake in doubt.
		charge.Persistent = !charge.PassedToo && r.Reruns.Failed > 0 && r.Reruns.Doubt == ""
		charge.Unsettled = !charge.PassedToo && 1+r.Reruns.Failed >= rule.Attempts && r.Reruns.Doubt != ""
	} else {
		charge.Persistent = !charge.PassedToo && len(r.Attempts) >= rule.Attempts
	}
	return charge
}

// Unknown returns the blame for a failure of which the history cannot tell, for a reason.
func Unknown(reason string) result.Blame {
	return result.Blame{Kind: result.BlameUnknown, Message: "Whose failure it is cannot be told: " + reason + "."}
}

// Assign says whose a failure is.
func Assign(charge Charge, trail Trail) result.Blame {
	var atBase Stop
	position, canCompare := trail.compared()
	if canCompare {
		atBase = trail.Stops[position]
	}
	failedAlike := func(s Stop) bool { return s.Failures > 0 && allAmong(charge.Signatures, s.Signatures) }
	brokenAlike := func(s Stop) bool { return s.isBroken() && failedAlike(s) }
	flakesAlike := allAmong(charge.Signatures, trail.FlakeSignatures)

	var blame result.Blame
	switch {
	case brokenAlike(atBase) && !charge.PassedToo:
		blame = inherited(atBase, streakOf(trail.Stops[position:], brokenAlike), trail.FixedAt)
	case flakesAlike && charge.Unsettled:
		blame = Unknown("it passed no rerun, and had too few to tell a flake from a break")
	case flakesAlike && !charge.Persistent:
		blame = result.Blame{Kind: result.BlameKnownFlake, Message: "It is a known flake: " + trail.FlakeEvidence + "."}
	case trail.Base == "":
		blame = Unknown("its base commit is not known")
	case !canCompare:
		blame = Unknown(fmt.Sprintf("no trusted run of this variant has it at or near the base commit %.7s", trail.Base))
	case failedAlike(atBase) && !charge.Persistent:
		blame = Unknown(fmt.Sprintf("it fails in the same way %s, but has passed too, so it may be a flake", atBase.where()))
	default:
		blame = newWithChange(atBase)
	}

	if blame.Kind != result.BlameKnownFlake && len(trail.FlakeSignatures) > 0 {
		blame.Message += " " + remarkOnFlakes(flakesAlike, charge.Persistent)
	}
	blame.Base = trail.Base
	blame.Compared = atBase.Commit
	return blame
}

func inherited(atBase Stop, failing streak, fixedAt string) result.Blame {
	sentences := []string{
		fmt.Sprintf("It is inherited: it already fails in the same way %s.", atBase.where()),
		fmt.Sprintf("That began %s.", failing.beginning()),
	}
	if fixedAt != "" {
		sentences = append(sentences, fmt.Sprintf("It passes on the later commit %.7s, so update this branch.", fixedAt))
	}
	return result.Blame{
		Kind:     result.BlameInherited,
		Message:  strings.Join(sentences, " "),
		LastGood: failing.lastGood,
		FirstBad: failing.firstBad,
		Since:    failing.since,
		FixedAt:  fixedAt,
	}
}

func newWithChange(atBase Stop) result.Blame {
	did := "did not run"
	switch {
	case atBase.Passed:
		did = "passed"
	case atBase.Failures > 0:
		did = "failed in another way"
	}

	message := fmt.Sprintf("It is new with this change: the test %s %s.", did, atBase.where())
	if atBase.Distance > 0 {
		message += " A commit between that and the base could also be the cause."
	}
	return result.Blame{Kind: result.BlameNew, Message: message}
}

// remarkOnFlakes says what it means that a test is a known flake, where its failure is not put down to that.
func remarkOnFlakes(flakesAlike, persistent bool) string {
	switch {
	case !flakesAlike:
		return "The test is a known flake, but has not flaked in this way."
	case persistent:
		return "The test is a known flake, but failed every time here."
	default:
		return "The test has flaked in this way too, so these failures may be chance."
	}
}

// where returns the words that say which commit a stop is.
func (s Stop) where() string {
	if s.Distance == 0 {
		return fmt.Sprintf("on the base commit %.7s", s.Commit)
	}
	return fmt.Sprintf("on %.7s, the nearest commit before the base that has a trusted run", s.Commit)
}

// beginning returns the words that say where a streak began, with its range as git takes one.
func (s streak) beginning() string {
	if s.lastGood == "" {
		return fmt.Sprintf("at or before %.7s", s.firstBad)
	}
	return fmt.Sprintf("in %.7s..%.7s", s.lastGood, s.firstBad)
}

// Offer returns the words that introduce the command to quarantine a failure's test, or "" for the usual ones.
func Offer(kind result.BlameKind) string {
	switch kind {
	case result.BlameKnownFlake:
		return "To quarantine it"
	case result.BlameInherited:
		return "It needs a fix. A quarantine hides the defect, but unblocks others meanwhile"
	default:
		return ""
	}
}

// MayImprove reports whether a longer ancestry of the base commit could say more of a failure.
func MayImprove(blame result.Blame) bool {
	return blame.Compared == "" || blame.Kind == result.BlameInherited && blame.LastGood == ""
}
