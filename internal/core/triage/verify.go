package triage

import (
	"context"
	"slices"
)

// A Check is the runs of a fixed test under one set of conditions.
type Check struct {
	Conditions string `json:"conditions"`
	Tally
	// Baseline is how the test did under those conditions before the fix, if that is known.
	Baseline Tally `json:"baseline,omitzero"`
	// RulesOut is the lowest failure rate that the check's runs rule out at 95% confidence, if they were clean.
	RulesOut float64 `json:"rulesOut,omitzero"`
}

// A Verification is an attempt to show that a fix holds.
type Verification struct {
	Held    bool    `json:"held"`
	Runs    int     `json:"runs"`
	Checks  []Check `json:"checks"`
	Failure Lead    `json:"failure,omitzero"`
	// Refuted means that the test itself failed.
	// The fix of a test that was skipped, or did not build, has neither held nor been refuted.
	Refuted bool `json:"-"`
}

const (
	// runsWithoutBaseline is how often to run a test alone when no triage has measured its failure rate.
	runsWithoutBaseline = 100
	// spotCheckRuns is how many runs a further check gets that has no failure rate to rule out.
	spotCheckRuns = 3
)

// Verify runs a test under the conditions that made it fail, and stops at the first failure. The note may be nil.
//
// With no baseline in the note, it runs the test alone 100 times, or leastRuns times if that is not 0.
// With a baseline, leastRuns can only add to the runs that the baseline calls for.
func Verify(ctx context.Context, lab Lab, pace Pace, note *Note, history Sightings, leastRuns int) (Verification, error) {
	trials := newTrialRunner(ctx, lab, pace)
	plans := planChecks(note, history, leastRuns)

	var verification Verification
	for i := 0; i < len(plans); i++ { // The list may grow on the way.
		check, trouble := trials.runCheck(plans[i])
		verification.Checks = append(verification.Checks, check)
		verification.Runs += check.Runs
		if trials.stopped() {
			return verification, trials.err
		}

		if check.Failed > 0 {
			verification.Refuted = len(trials.failures) > 0
			if verification.Refuted {
				verification.Failure = trials.failures.lead()
			} else {
				verification.Failure = Lead{Kind: OtherError, Message: trouble}
			}
			return verification, nil
		}

		// Whether the user's command repeats its tests is known only once a trial has been made.
		if trials.commandRepeats && !slices.ContainsFunc(plans, checkPlan.runsTwice) {
			plans = append(plans, checkPlan{conditions: twice, runs: spotCheckRuns})
		}
	}

	verification.Held = true
	return verification, nil
}

// Recurs runs a test under the conditions of a note's first finding, until it fails or has had the runs that would
// verify a fix. It returns NeverRan if the conditions cannot be had, as on a commit that does not build.
func Recurs(ctx context.Context, lab Lab, pace Pace, note *Note) (Check, error) {
	return recursUnder(ctx, lab, pace, planChecks(note, Sightings{}, 0)[0])
}

func recursUnder(ctx context.Context, lab Lab, pace Pace, plan checkPlan) (Check, error) {
	trials := newTrialRunner(ctx, lab, pace)
	check, trouble := trials.runCheck(plan)
	if trials.stopped() {
		return check, trials.err
	}
	if check.Failed > 0 && len(trials.failures) == 0 {
		if wasOnlySkipped := trouble == (NeverRan{}).Error(); wasOnlySkipped {
			return check, NeverRan{}
		}
		return check, NeverRan{Trouble: trouble}
	}
	return check, nil
}

// planChecks returns the checks that a fix must pass. They repeat the conditions under which triage saw the test fail,
// or else run it alone. A run in its suite is always among them.
func planChecks(note *Note, history Sightings, leastRuns int) []checkPlan {
	if note == nil {
		note = &Note{}
	}
	againstBaseline := func(c Conditions, baseline Tally) checkPlan {
		// A few failures say little about a rate, so the runs must rule out the lowest that they allow.
		runs := max(baseline.Runs, RunsFor(NewTally(baseline.Runs, baseline.Failed).Low), soloRuns, leastRuns)
		c.Fresh = note.HashSeed != SteadyHashSeed
		return checkPlan{conditions: c, baseline: baseline, runs: runs, failedCases: note.FailedCases}
	}

	var plans []checkPlan
	for _, finding := range note.Findings {
		if finding.Baseline.Failed == 0 {
			continue
		}
		plan := againstBaseline(finding.Conditions, finding.Baseline)
		if !finding.Needs && !finding.Conditions.Twice {
			plan.polluters = finding.Culprits
		}
		plans = append(plans, plan)

		// A change may only have moved the failure to another seed.
		if finding.Spread.Failed > 0 {
			otherSeeds := againstBaseline(alone, finding.Spread)
			otherSeeds.source = finding.Source
			if finding.Source == RandomSeed && note.InProcess.Runs > 0 {
				otherSeeds.conditions.Rounds = min(otherSeeds.runs, mostRounds)
			}
			plans = append(plans, otherSeeds)
		}
	}

	if len(plans) == 0 {
		// A test may have failed too seldom to name a cause, or its triage may have been stopped.
		switch {
		case note.InSuite.Failed > 0:
			return []checkPlan{againstBaseline(inSuite, note.InSuite)}
		case note.Sporadic != nil:
			plans = []checkPlan{againstBaseline(note.Sporadic.Conditions, note.Sporadic.Baseline)}
		default:
			plans = planWithoutBaseline(history, leastRuns)
		}
	}
	// A test that has been changed to expect what its polluter leaves passes after it, and now fails alone.
	hasPolluters := slices.ContainsFunc(plans, func(plan checkPlan) bool { return len(plan.polluters) > 0 })
	if hasPolluters && note.Alone.Failed == 0 {
		plans = append(plans, checkPlan{conditions: alone, runs: spotCheckRuns})
	}
	return append(plans, checkPlan{conditions: Conditions{Suite: true, Fresh: true}, runs: spotCheckRuns})
}

// planWithoutBaseline returns the checks for a test that no triage has seen fail:
// many runs alone, and a few in the order in which the history last saw it fail.
func planWithoutBaseline(history Sightings, leastRuns int) []checkPlan {
	runsAlone := runsWithoutBaseline
	if leastRuns > 0 {
		runsAlone = leastRuns
	}

	plans := []checkPlan{{conditions: Conditions{Workers: 1, Fresh: true}, runs: runsAlone}}
	if len(history.Company.Earlier) > 0 {
		plans = append(plans, checkPlan{conditions: after(history.Company.Earlier, history.Seed), runs: spotCheckRuns})
	}
	return plans
}
