package triage

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"sickbay/internal/result"
)

// A Check is the runs of a fix under one set of conditions.
type Check struct {
	Conditions string `json:"conditions"`
	Tally
	// Baseline is how the test did under them before, if that is known.
	Baseline Tally `json:"baseline,omitzero"`
	// RulesOut is the lowest failure rate that its runs rule out at 95% confidence, if they were clean.
	RulesOut float64 `json:"rulesOut,omitzero"`
}

// A Proof is an attempt to show that a fix holds.
type Proof struct {
	Held    bool    `json:"held"`
	Runs    int     `json:"runs"`
	Checks  []Check `json:"checks"`
	Failure Lead    `json:"failure,omitzero"`
}

// A duty is a check to make.
type duty struct {
	Conditions
	baseline Tally
	runs     int
}

// duties returns the checks that a fix owes: those that a note's findings call for, or so many runs alone. Its suite is always among them.
func duties(note *Note, s Sightings, least, without int) (all []duty) {
	for i := 0; note != nil && i < len(note.Findings); i++ {
		if f := note.Findings[i]; f.Baseline.Failed > 0 {
			all = append(all, duty{f.Conditions, f.Baseline, max(f.Baseline.Runs, RunsFor(f.Baseline.Rate), soloRuns, least)})
		}
	}
	const few = 3
	if all == nil {
		if least > 0 {
			without = least
		}
		all = []duty{{Conditions: alone, runs: without}}
		if len(s.Company.Earlier) > 0 {
			all = append(all, duty{Conditions: Conditions{Before: s.Company.Earlier, Seed: s.Seed, Workers: 1}, runs: few})
		}
	}
	return append(all, duty{Conditions: Conditions{Suite: true}, runs: few})
}

// Verify runs a test under the conditions that made it fail, and stops at the first failure. With no
// baseline in its note it makes 100 runs. Least, unless 0, takes the place of that, and can only add to a baseline's.
func Verify(ctx context.Context, lab Lab, pace Pace, note *Note, s Sightings, least int) (p Proof, _ error) {
	b := &bench{Pace: pace, ctx: ctx, lab: lab}
	for _, d := range duties(note, s, least, 100) {
		check, trouble := b.prove(d)
		if p.Checks, p.Runs = append(p.Checks, check), p.Runs+check.Runs; !b.live() {
			return p, b.err
		}
		if check.Failed > 0 {
			if p.Failure = b.lead(Sightings{}); len(b.failures) == 0 {
				p.Failure = Lead{Kind: OtherError, Message: trouble}
			}
			return p, nil
		}
	}
	p.Held = true
	return p, nil
}

// prove makes one check. A test that did not run, or ran with trouble around it, has not been shown to pass.
func (b *bench) prove(d duty) (check Check, trouble string) {
	const mostSeeds = 50
	for seed := 1; check.Runs < d.runs && check.Failed == 0 && b.live(); {
		reordered := false
		b.repeat("verifying "+d.String(), d.Conditions, &check.Tally, d.runs, func(o Observation) bool {
			switch {
			case o.Outcome == result.Skipped:
				check.add(true)
				trouble = NeverRan{o.Trouble}.Error()
			case o.Outcome == result.Passed && o.Trouble != "" && !d.Suite:
				check.Tally, trouble = NewTally(check.Runs, 1), o.Trouble
			case o.Outcome == result.Passed && d.Seed != "" && d.baseline.Runs > 0:
				// With a test added or renamed, the seed may no longer put the polluters first, and a pass would prove nothing.
				reordered = len(d.After) == 0 && slices.ContainsFunc(d.Before, func(r Ref) bool { return slices.ContainsFunc(o.Later, r.Is) })
			}
			return check.Failed > 0 || reordered
		})
		if reordered {
			if check.Tally, d.Seed, seed = (Tally{}), strconv.Itoa(seed), seed+1; seed > mostSeeds {
				b.err = fmt.Errorf("no seed of %d runs the test %s", mostSeeds, Conditions{Before: d.Before})
			}
		}
	}
	if check.Conditions, check.Baseline = d.String(), d.baseline; check.Failed == 0 {
		check.RulesOut = RuledOutBy(check.Runs)
	}
	return check, trouble
}
