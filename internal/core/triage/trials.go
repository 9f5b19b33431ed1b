package triage

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// Progress is how far a stage of the experiments has got.
type Progress struct {
	Stage string
	Tally
	// Most is how many runs the stage may take.
	Most int
	// Left is how long the rest of those runs would take.
	Left time.Duration
}

// A Pace gives experiments a clock, and a listener for their progress.
type Pace struct {
	Now    func() time.Time
	Report func(Progress)
}

// mostFailedCases bounds the size of a note, since the names of a test's cases may be random.
const mostFailedCases = 100

// A trialRunner makes trials in a lab, and keeps count of what they all showed.
//
// Like a bufio.Scanner, it stops at its first error and keeps it. From then on repeat does nothing, so each check
// ends quickly with the evidence that it has, and a triage that is interrupted still gives a partial note.
type trialRunner struct {
	ctx  context.Context
	lab  Lab
	pace Pace
	err  error

	// runs counts all trials, and passes counts those in which the subject passed.
	runs, passes int
	// commandRepeats means that a trial showed the user's command to run each test more than once in a process.
	commandRepeats bool
	// failures holds the text and files of each failed trial, by the kind of its failure.
	failures map[FailureKind][]Observation
	// failedCases names the subject's subtests or parameter sets that failed in any trial.
	failedCases []string
}

func newTrialRunner(ctx context.Context, lab Lab, pace Pace) *trialRunner {
	return &trialRunner{ctx: ctx, lab: lab, pace: pace, failures: map[FailureKind][]Observation{}}
}

// stopped reports whether an error, or the end of the context, has ended the trials.
func (t *trialRunner) stopped() bool {
	return t.err != nil
}

// repeat makes trials under some conditions and adds them to a tally, until the tally has limit runs or enough returns
// true. A trial that never reached the subject counts toward the limit, but is not added to the tally.
func (t *trialRunner) repeat(stage string, c Conditions, tally *Tally, limit int, enough func(Observation) bool) {
	start := t.pace.Now()
	wanted := limit - tally.Runs

	for made := 1; made <= wanted && !t.stopped(); made++ {
		observed, err := t.try(c)
		if err != nil {
			t.err = err
			return
		}
		t.record(observed)
		if observed.ran() {
			tally.add(observed.failed())
		}

		timeEach := t.pace.Now().Sub(start) / time.Duration(made)
		t.pace.Report(Progress{Stage: stage, Tally: *tally, Most: limit, Left: timeEach * time.Duration(wanted-made)})
		if enough(observed) {
			return
		}
	}
}

// once makes a single trial and adds it to a tally. If the trials have stopped, the subject is reported as skipped.
func (t *trialRunner) once(stage string, c Conditions, tally *Tally) Observation {
	last := Observation{Outcome: result.Skipped}
	t.repeat(stage, c, tally, tally.Runs+1, func(observed Observation) bool {
		last = observed
		return true
	})
	return last
}

// try makes one trial. If the context ends meanwhile, the trial is thrown away: a test that is cut short says nothing.
func (t *trialRunner) try(c Conditions) (Observation, error) {
	if cause := context.Cause(t.ctx); cause != nil {
		return Observation{}, cause
	}
	observed, err := t.lab.Try(t.ctx, c)
	if cause := context.Cause(t.ctx); cause != nil {
		return Observation{}, cause
	}
	return observed, err
}

// record adds a trial to the counts that span all checks.
func (t *trialRunner) record(observed Observation) {
	t.runs++
	if observed.Repeats {
		t.commandRepeats = true
	}

	if observed.failed() {
		t.recordFailure(observed)
	} else if observed.ran() {
		t.passes++
	}
}

func (t *trialRunner) recordFailure(observed Observation) {
	for _, name := range observed.FailedCases {
		if len(t.failedCases) < mostFailedCases && !slices.Contains(t.failedCases, name) {
			t.failedCases = append(t.failedCases, name)
		}
	}

	kind := kindOf(observed.Failures)
	t.failures[kind] = append(t.failures[kind], Observation{Failures: observed.Failures, Files: observed.Files})
}
