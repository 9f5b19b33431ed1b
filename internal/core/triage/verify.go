package triage

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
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

// A Verification is an attempt to show that a fix holds.
type Verification struct {
	Held    bool    `json:"held"`
	Runs    int     `json:"runs"`
	Checks  []Check `json:"checks"`
	Failure Lead    `json:"failure,omitzero"`
	// Refuted means that the test itself failed. One that was skipped or did not build has neither held nor been refuted.
	Refuted bool `json:"-"`
}

// A duty is a check to make.
type duty struct {
	Conditions
	baseline Tally
	runs     int
	culprits []Ref
	// cases are the subject's own that failed, which a fix may not skip.
	cases []string
	// shuffled gives each run another seed.
	shuffled bool
}

// few is how many runs a check gets that has no rate to rule out.
const few = 3

// duties returns the checks that a fix owes: those that a note's findings call for, or so many runs alone. Its suite is always among them.
func duties(note *Note, s Sightings, least, without int) (all []duty) {
	if note == nil {
		note = &Note{}
	}
	owed := func(c Conditions, baseline Tally) duty {
		return duty{Conditions: c, baseline: baseline, runs: max(baseline.Runs, RunsFor(baseline.Rate), soloRuns, least), cases: note.FailedCases}
	}
	for _, f := range note.Findings {
		if d := owed(f.Conditions, f.Baseline); f.Baseline.Failed > 0 {
			if !f.Needs {
				d.culprits = f.Culprits
			}
			all = append(all, d)
		}
	}
	if all == nil && note.InSuite.Failed > 0 { // too seldom to name a cause, or triage was stopped
		return []duty{owed(Conditions{Suite: true}, note.InSuite)}
	}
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
func Verify(ctx context.Context, lab Lab, pace Pace, note *Note, s Sightings, least int) (p Verification, _ error) {
	b := &bench{Pace: pace, ctx: ctx, lab: lab}
	owed := duties(note, s, least, 100)
	for i := 0; i < len(owed); i++ {
		check, trouble := b.prove(owed[i])
		if b.repeats && !slices.ContainsFunc(owed, func(d duty) bool { return d.Twice }) { // known only once a trial has been made
			owed = append(owed, duty{Conditions: twice, runs: few})
		}
		if p.Checks, p.Runs = append(p.Checks, check), p.Runs+check.Runs; !b.live() {
			return p, b.err
		}
		if check.Failed > 0 {
			if p.Failure, p.Refuted = b.lead(Sightings{}), len(b.failures) > 0; !p.Refuted {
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
	name := d.String()
	for seed := 1; check.Runs < d.runs && check.Failed == 0 && b.live(); {
		if d.shuffled {
			d.Seed = strconv.Itoa(check.Runs + 1)
		}
		var gone, late bool
		b.repeat("verifying "+name, d.Conditions, &check.Tally, d.runs, func(o Observation) bool {
			switch o.Outcome {
			case result.Skipped:
				check.add(true)
				trouble = NeverRan{o.Trouble}.Error()
			case result.Passed:
				if trouble = d.flaw(o); trouble != "" {
					check.Tally = NewTally(check.Runs, 1)
				} else {
					gone, late = d.missed(o)
				}
			default:
			}
			return check.Failed > 0 || gone || late || d.shuffled
		})
		switch {
		case gone, late && seed > mostSeeds: // under another name they may pollute still, which one order in so many would show
			name = "in shuffled orders, since it can no longer be run " + Conditions{Before: d.Before, After: d.After}.String()
			d.runs = max(d.runs, RunsFor(d.baseline.Rate/float64(len(d.culprits)+1)))
			check.Tally, d.Suite, d.shuffled, d.Before, d.After, d.culprits = Tally{}, true, true, nil, nil, nil
		case late:
			check.Tally, d.Seed, seed = Tally{}, strconv.Itoa(seed), seed+1
			name = d.String()
		}
	}
	if check.Conditions, check.Baseline = name, d.baseline; check.Failed == 0 {
		check.RulesOut = RuledOutBy(check.Runs)
	}
	return check, trouble
}

// flaw says why a pass is none, or returns "".
func (d duty) flaw(o Observation) string {
	if skipped := slices.DeleteFunc(slices.Clone(d.cases), func(name string) bool { return !slices.Contains(o.SkippedCases, name) }); len(skipped) > 0 {
		return "what failed in triage is now skipped: " + strings.Join(skipped, ", ")
	} else if d.Suite {
		return ""
	}
	return o.Trouble
}

// missed reports whether a pass proves nothing, since a polluter did not run, or ran too late.
// With a test added, moved or renamed, the same seed gives another order.
func (d duty) missed(o Observation) (gone, late bool) {
	ran := slices.Concat(o.Earlier, o.Beside, o.Later)
	gone = slices.ContainsFunc(d.culprits, func(r Ref) bool { return !slices.ContainsFunc(ran, r.Is) })
	inOrder := d.baseline.Runs > 0 && len(d.After) == 0 && (d.Seed != "" || d.Workers == 1)
	return gone, inOrder && slices.ContainsFunc(d.Before, func(r Ref) bool { return slices.ContainsFunc(o.Later, r.Is) })
}
