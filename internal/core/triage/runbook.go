package triage

import (
	"context"
	"fmt"
	"time"

	"sickbay/internal/core/result"
)

// A Brief is what a triage starts from.
type Brief struct {
	Pace
	Test Ref
	// Repeat is the most runs alone, and Shuffles the most orders to try.
	Repeat, Shuffles int
	// Box is the time that all checks share. The context enforces it.
	Box time.Duration
	// Sightings are from history, and Here is this machine's fingerprint.
	Sightings
	Here map[string]string
	// Earlier is the test's last note, if it has one, and SameCode means that it was of the code that is here.
	Earlier  *Note
	SameCode bool
}

// Sightings are what a history has of a test.
type Sightings struct {
	// Failing and Passing hold the fingerprints of its latest runs of each kind.
	Failing []map[string]string `json:"failing"`
	Passing []map[string]string `json:"passing"`
	// Seed, Workers and Company are those of its latest failure.
	Seed     string           `json:"seed,omitempty"`
	Workers  int              `json:"workers,omitzero"`
	Company  Company          `json:"company,omitzero"`
	Failures []result.Failure `json:"failures,omitempty"`
	// Files are the address of that run, and what the failure left.
	Files []string `json:"files,omitempty"`
	// InCI means that some of those runs were CI's.
	InCI bool `json:"inCI"`
}

const (
	soloRuns = 10
	// After so many runs alone, a rate that is clearly high needs no more.
	decisiveRuns = 30
	// Above raceRate alone points to a race, and below rareRate to the environment.
	raceRate, rareRate = 0.05, 0.01
)

// A runbook is one triage under way.
type runbook struct {
	bench
	plan Brief
	Note
	// seeking is the outcome that the checks look for: a failure, or for a test that always fails alone, a pass.
	seeking result.Outcome
}

// Run makes the checks, cheapest first, until the evidence decides. If ctx ends first, the note is partial and unresolved.
func Run(ctx context.Context, lab Lab, plan Brief) (Note, error) {
	plan.Repeat = max(plan.Repeat, 2) // nothing can be told apart from a single run
	r, start := &runbook{bench: bench{Pace: plan.Pace, ctx: ctx, lab: lab}, plan: plan, Note: Note{Test: plan.Test}}, plan.Now()
	if r.solo(); r.live() {
		r.repeatAlone()
		r.explain()
	}
	if r.err != nil && ctx.Err() == nil {
		return Note{}, r.err
	} else if r.err != nil {
		r.Stopped = r.err.Error()
	}
	for i := range r.Findings { // the evidence has decided, so an end to the time costs only the command
		r.findCommand(&r.Findings[i])
	}
	r.Failure, r.FailedCases = r.lead(plan.Sightings), r.failedCases
	r.Runs, r.Seconds = r.runs, plan.Now().Sub(start).Seconds()
	r.conclude()
	return r.Note, nil
}

var alone, twice = Conditions{Workers: 1}, Conditions{Workers: 1, Twice: true}

func (r *runbook) solo() {
	missed := 0
	r.repeat("1/5, alone", alone, &r.Solo, min(soloRuns, r.plan.Repeat), func(o Observation) bool {
		if o.Outcome == result.Skipped {
			missed++
		}
		if missed == 2 && r.Solo.Runs == 0 {
			r.err = NeverRan{o.Trouble}
		}
		return false
	})
	r.Alone = r.Solo
}

// share returns a function that reports when a check has had its part of the time box, so that a slow test gets to the later ones.
func (r *runbook) share() func() bool {
	end := r.Now().Add(r.plan.Box / 5)
	return func() bool { return r.Now().After(end) }
}

func (r *runbook) repeatAlone() {
	if e := r.plan.Earlier; e != nil && e.Stopped != "" && r.plan.SameCode {
		r.Alone = NewTally(r.Alone.Runs+e.Alone.Runs, r.Alone.Failed+e.Alone.Failed)
	}
	over := r.share()
	r.repeat("2/5, repeated alone", alone, &r.Alone, r.plan.Repeat, func(Observation) bool {
		return r.Alone.Runs >= decisiveRuns && r.Alone.Low > raceRate || over()
	})
}

func (r *runbook) explain() {
	// A detector sees a race whichever way it goes, and reports it once. So it fails each run alone, and may pass after a test that has it too.
	proven := r.raceDetected()
	if r.Alone.Failed == r.Alone.Runs && !proven {
		r.seeking = result.Passed
	}
	ownKind := r.lead(Sightings{}).Kind // before other causes add failures of theirs
	r.checkSuite()
	open := func() bool { return len(r.Findings) == 0 && (r.seeking == result.Passed || r.Alone.Rate <= raceRate) }
	if open() && r.repeats && r.seeking == result.Failed {
		r.checkTwice()
	}
	if open() {
		r.checkOrders()
	}
	if open() {
		r.checkEnvironment()
	}
	own := Finding{Conditions: alone, Baseline: r.Alone, Summary: fmt.Sprintf("It failed %d of %d runs alone", r.Alone.Failed, r.Alone.Runs)}
	switch {
	case r.Alone.Failed == 0, r.seeking == result.Passed && len(r.Findings) > 0, !r.live() && r.seeking == result.Passed:
		return
	case r.passes == 0 && !proven:
		own.Class, own.Summary = Broken, "It failed every time: alone, in its suite, and in each order and setting that was tried."
	case ownKind == DataRace:
		own.Class, own.Summary = ProductRace, own.Summary+", with a data race."
	case r.Alone.Rate < rareRate:
		own.Class, own.Summary = Environment, own.Summary+", which is so rare that it points to the machine."
	case ownKind == WrongValue:
		own.Class, own.Summary = ProductRace, own.Summary+", with a value that was wrong and not only late."
	default:
		own.Class, own.Summary = InternalRace, own.Summary+"."
	}
	r.Findings = append(r.Findings, own)
}

// A contrast is a tally under some conditions, set against the runs alone.
type contrast struct {
	Tally
	// differs means that the outcome sought is commoner there by more than chance, and example is one of them.
	differs bool
	example Observation
}

// contrast makes at least so many trials. It goes on while they lean toward a difference, and stops once that is plain.
func (r *runbook) contrast(stage string, c Conditions, least int) (k contrast) {
	const fewest, most = 3, 40
	failures, over := r.seeking == result.Failed, r.share()
	base := r.Alone.counting(failures)
	for limit := least; limit <= most; limit = most {
		leans := false
		r.repeat(stage, c, &k.Tally, limit, func(o Observation) bool {
			if r.found(o) {
				k.example = o
			}
			sought := k.counting(failures)
			k.differs, leans = k.Runs >= fewest && sought.exceeds(base), sought.Rate > base.High || sought.Failed > 0 && base.Failed == 0
			return k.differs || over() || k.Runs >= least && !leans
		})
		if k.differs || !leans || over() || limit == most {
			break
		}
	}
	return k
}

func (r *runbook) found(o Observation) bool {
	return o.Outcome != result.Skipped && (o.Outcome == result.Passed) == (r.seeking == result.Passed)
}

// findCommand gives a finding the runner's own command for its conditions, if that is seen to fail too.
func (r *runbook) findCommand(f *Finding) {
	c := f.Conditions
	if c.Typed = r.lab.Command(c); c.Typed == nil || f.Baseline.Failed == 0 {
		return
	}
	if len(c.Before)+len(c.After) == 0 { // there is no order for it to get wrong
		f.Command = c.Typed
		return
	}
	var t Tally
	r.repeat("checking the command", c, &t, min(RunsFor(f.Baseline.Rate), soloRuns), func(Observation) bool { return t.Failed > 0 })
	if t.Failed > 0 {
		f.Command = c.Typed
	}
}
