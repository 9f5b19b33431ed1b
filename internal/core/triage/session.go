package triage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// Progress is how far a stage has got.
type Progress struct {
	Stage string
	Tally
	// Most is how many runs it may take, and Left how long the rest of them would.
	Most int
	Left time.Duration
}

// A Pace is how experiments keep time, and who hears of them.
type Pace struct {
	Now    func() time.Time
	Report func(Progress)
}

// A bench makes trials until its first error, which it keeps.
type bench struct {
	Pace
	ctx context.Context
	lab Lab
	err error

	runs, passes int
	// repeats is what the observations say of the command.
	repeats bool
	// failures holds a few observations of each kind of failure.
	failures map[FailureKind][]Observation
	// failedCases are those of all observations.
	failedCases []string
}

// mostCases bounds a note, since the names of cases may be random.
const mostCases = 100

func (b *bench) live() bool { return b.err == nil }

func (b *bench) try(c Conditions) Observation {
	if b.err == nil {
		b.err = context.Cause(b.ctx)
	}
	if b.err != nil {
		return Observation{Outcome: result.Skipped}
	}
	o, err := b.lab.Try(b.ctx, c)
	if b.err = context.Cause(b.ctx); b.err == nil { // a test that is cut short says nothing
		b.err = err
	}
	if b.err != nil {
		return Observation{Outcome: result.Skipped}
	}
	b.repeats = b.repeats || o.Repeats
	switch b.runs++; o.Outcome {
	case result.Passed:
		b.passes++
	case result.Skipped:
	default:
		if b.failures == nil {
			b.failures = map[FailureKind][]Observation{}
		}
		for _, name := range o.FailedCases {
			if len(b.failedCases) < mostCases && !slices.Contains(b.failedCases, name) {
				b.failedCases = append(b.failedCases, name)
			}
		}
		kind := kindOf(o.Failures)
		b.failures[kind] = append(b.failures[kind], Observation{Failures: o.Failures, Files: o.Files})
	}
	return o
}

// repeat adds trials to a tally until there are so many, or it is told that they are enough. A trial that never
// reached the subject counts toward the limit only.
func (b *bench) repeat(stage string, c Conditions, t *Tally, most int, enough func(Observation) bool) {
	start, from := b.Now(), t.Runs
	for n := from + 1; n <= most && b.live(); n++ {
		o := b.try(c)
		if !b.live() {
			return
		}
		if o.Outcome != result.Skipped {
			t.add(o.Outcome != result.Passed)
		}
		each := b.Now().Sub(start) / time.Duration(n-from)
		if b.Report(Progress{stage, *t, most, each * time.Duration(most-n)}); enough(o) {
			return
		}
	}
}

// NeverRan is the error for a subject that its runner skips, or does not reach.
type NeverRan struct{ Trouble string }

func (n NeverRan) Error() string {
	if n.Trouble == "" {
		return "the test was skipped, or its runner did not find it"
	}
	return fmt.Sprintf("the test did not run: %s", n.Trouble)
}
