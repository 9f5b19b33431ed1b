package triage

import "context"

const (
	// A test gets between so many runs to show that it can pass at all.
	fewestControlRuns = 3
	mostControlRuns   = 30
)

// A Replay repeats the failure of a note's first cause on other code, where the tests around it may differ.
type Replay struct {
	// exact has the finding's own conditions. Any change to the code may move a failure to another seed,
	// so where a seed decides, the runs that count are those of varied, and exact is only a first guess.
	exact, varied checkPlan
	// further has the note's other polluters. Any of them may have brought the flake in before the first one did.
	further []checkPlan
	// Runs counts the runs of all replays so far.
	Runs int
}

// ReplayOf returns the replay of a note's failure, or nil if that cannot be repeated on other code.
func ReplayOf(note *Note) *Replay {
	plans := planChecks(note, Sightings{}, 0)
	first := plans[0]
	// With other tests, the same seed shuffles a suite into another order.
	if isShuffledSuite := first.conditions.Suite && first.conditions.Seed != ""; isShuffledSuite || first.baseline.Failed == 0 {
		return nil
	}
	hasPolluters := len(first.polluters) > 0
	first.polluters = nil
	first.failedCases = nil

	replay := &Replay{exact: first, varied: first}
	for _, plan := range plans[1:] {
		if hasPolluters && len(plan.polluters) > 0 && !plan.conditions.Suite {
			replay.further = append(replay.further, checkPlan{conditions: plan.conditions, baseline: plan.baseline})
		}
	}
	if len(plans) > 1 && plans[1].source != "" {
		replay.varied = plans[1]
		replay.varied.failedCases = nil
	}
	return replay
}

// LowestRate returns the low end of the interval of the failure rate that triage measured.
func (r *Replay) LowestRate() float64 {
	return NewTally(r.varied.baseline.Runs, r.varied.baseline.Failed).Low
}

// Fails runs the subject until it fails or has had some runs. The function gives the lab's own tests for
// those of the note. It returns NeverRan if the subject does not run cleanly.
func (r *Replay) Fails(ctx context.Context, lab Lab, pace Pace, runs int, counterparts func([]Ref) []Ref) (bool, error) {
	plans := []checkPlan{r.varied}
	plans[0].runs = runs
	plans[0].seedsSkipped = r.Runs
	if r.varied.source != "" {
		plans = []checkPlan{r.exact, plans[0]}
		plans[0].runs = 1
	}
	for _, plan := range r.further {
		if len(counterparts(plan.conditions.others())) == 0 {
			continue
		}
		// There may be dozens of these, so one that has never let the subject pass gets a single run.
		plan.runs = runs
		if plan.baseline.passed() == 0 {
			plan.runs = 1
		}
		plans = append(plans, plan)
	}

	for _, plan := range plans {
		plan.conditions.Before = counterparts(plan.conditions.Before)
		plan.conditions.After = counterparts(plan.conditions.After)
		plan.conditions.Rounds = min(plan.conditions.Rounds, plan.runs)
		// With no other test to run first, there is no second process to start.
		plan.conditions.Apart = plan.conditions.Apart && len(plan.conditions.Before) > 0

		check, err := recursUnder(ctx, lab, pace, plan)
		r.Runs += check.Runs
		if err != nil || check.Failed > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// CanPass reports whether the subject ever passes where a note saw it pass. If it does not, a failure there is no sign
// of the flake, and may only mean that the code lacks something that it needs. For a test that never passed it is true.
func CanPass(ctx context.Context, lab Lab, note *Note) (bool, error) {
	everPassed := false
	for _, control := range []struct {
		conditions Conditions
		seen       Tally
	}{{alone, note.Alone}, {inSuite, note.InSuite}} {
		if note.Runs > 0 && control.seen.passed() == 0 {
			continue
		}
		everPassed = true

		runs := min(max(RunsFor(control.seen.inverted().Low), fewestControlRuns), mostControlRuns)
		for run := range runs {
			control.conditions.Fresh = run > 0 // On this code, the steady hash seed may be one that fails.
			observed, err := lab.Try(ctx, control.conditions)
			if err != nil {
				return false, err
			}
			if observed.ran() && !observed.failed() {
				return true, nil
			}
		}
	}
	return !everPassed, nil
}
