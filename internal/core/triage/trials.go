package triage

import (
	"cmp"
	"context"
	"fmt"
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

// notRun is what a trial that was never made shows.
var notRun = Observation{Outcome: result.Skipped}

// A trialRunner makes trials in a lab, and keeps count of what they all showed.
//
// Like a bufio.Scanner, it stops at its first error and keeps it. From then on it makes no trials, so each check
// ends quickly with the evidence that it has, and a triage that is interrupted still gives a partial note.
type trialRunner struct {
	ctx  context.Context
	lab  Lab
	pace Pace
	err  error
	// longest, unless it is 0, is the time after which a trial is cut off if its conditions set no other.
	longest time.Duration

	// runs counts all trials, and passes counts those in which the subject passed.
	runs, passes int
	// commandRepeats means that a trial showed the user's command to run each test more than once in a process.
	commandRepeats bool
	// levers holds those that the runner has offered, and has not failed to apply since.
	levers map[Lever]bool
	// failures are those of all trials.
	failures failureLog
	// failedCases names the subject's subtests or parameter sets that failed in any trial.
	failedCases []string
	sporadics   sporadicLog
}

func newTrialRunner(ctx context.Context, lab Lab, pace Pace) *trialRunner {
	return &trialRunner{ctx: ctx, lab: lab, pace: pace, levers: map[Lever]bool{}, failures: failureLog{}}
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

	for made := 0; made < wanted; {
		observed := t.try(c)
		if t.stopped() {
			return
		}
		runsBefore := tally.Runs
		tally.count(c, observed)
		made += max(tally.Runs-runsBefore, 1)

		timeEach := t.pace.Now().Sub(start) / time.Duration(made)
		t.pace.Report(Progress{Stage: stage, Tally: *tally, Most: limit, Left: timeEach * time.Duration(max(wanted-made, 0))})
		if enough(observed) {
			return
		}
	}
}

// once makes a single trial and adds it to a tally. If the trials have stopped, the subject is reported as skipped.
func (t *trialRunner) once(stage string, c Conditions, tally *Tally) Observation {
	last := notRun
	t.repeat(stage, c, tally, tally.Runs+1, func(observed Observation) bool {
		last = observed
		return true
	})
	return last
}

// look makes a single trial that no tally counts.
func (t *trialRunner) look(stage string, c Conditions) Observation {
	return t.once(stage, c, &Tally{})
}

// try makes one trial, unless the trials have stopped.
func (t *trialRunner) try(c Conditions) Observation {
	if t.check(nil); t.stopped() {
		return notRun
	}
	c.Within = cmp.Or(c.Within, t.longest)
	observed, err := t.lab.Try(t.ctx, c)
	if t.check(err); t.stopped() {
		return notRun
	}
	return t.record(c, observed)
}

// check stops the trials at a lab's error, or if the context has ended. A test that is cut short says nothing.
func (t *trialRunner) check(labErr error) {
	if t.stopped() {
		return
	}
	t.err = labErr
	if cause := context.Cause(t.ctx); cause != nil {
		t.err = cause
	}
}

// record adds a trial to the counts that span all checks, and returns what it showed. A trial that did not get a
// lever which it asked for shows nothing, whatever became of the subject.
func (t *trialRunner) record(c Conditions, observed Observation) Observation {
	t.runs++
	t.commandRepeats = t.commandRepeats || observed.Repeats
	for _, lever := range observed.Levers {
		if _, known := t.levers[lever]; !known {
			t.levers[lever] = true
		}
	}
	for _, lever := range c.levers() {
		if observed.ran() && !slices.Contains(observed.Levers, lever) {
			t.levers[lever] = false
			return Observation{Outcome: result.Skipped, Trouble: fmt.Sprintf("its runner could not set %s", lever.describe())}
		}
	}

	t.sporadics.add(c, observed)
	if observed.failed() {
		t.recordFailure(observed)
	} else if observed.ran() {
		t.passes++
	}
	return observed
}

func (t *trialRunner) recordFailure(observed Observation) {
	for _, name := range observed.FailedCases {
		if len(t.failedCases) < mostFailedCases && !slices.Contains(t.failedCases, name) {
			t.failedCases = append(t.failedCases, name)
		}
	}
	t.failures.add(observed)
}
