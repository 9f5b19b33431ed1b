// Package triage finds why a test flakes, and whether a fix holds, by deciding which experiment to make next.
// A [Lab] makes the experiments, so this package does no I/O itself.
//
// The test under study is the subject, and one run of it under some [Conditions] is a trial. [Run] first sees
// whether the subject passes or fails alone. It then changes one thing at a time (the tests around it, their order,
// a seed, the environment) until the outcome changes, and confirms that against fresh runs alone. Each cause that it
// finds is a [Finding] in a [Note]. [Verify] later repeats the conditions of those findings, to show that a fix holds.
package triage

import (
	"context"
	"math/rand/v2"
	"time"

	"sickbay/internal/core/result"
)

// A Brief is what a triage starts from.
type Brief struct {
	Pace
	// Test is the subject.
	Test Ref
	// Repeat is the most times to run the subject alone.
	Repeat int
	// Shuffles is the most shuffled orders of the suite to try.
	Shuffles int
	// Box is the time that all checks share. The context enforces it.
	Box time.Duration
	// SetUp is how much of the box it took to copy and build the project. A second copy would take as long again.
	SetUp time.Duration
	// Suite holds the command's tests, in the order in which they were listed.
	Suite []Ref
	// Leads are conditions under which the subject has just been seen to fail. They are tried first.
	Leads []Conditions
	// Sightings are what the history knows of the subject.
	Sightings
	// Here is this machine's fingerprint.
	Here map[string]string
	// Earlier is the subject's last note, if it has one.
	Earlier *Note
	// SameCode means that Earlier was made of the code that is checked out now.
	SameCode bool
}

// earlierFindings returns the findings of the subject's last note, if it has one.
func (b *Brief) earlierFindings() []Finding {
	if b.Earlier == nil {
		return nil
	}
	return b.Earlier.Findings
}

// resumesEarlier reports whether the last triage was cut short on this very code, so that its runs still count.
func (b *Brief) resumesEarlier() bool {
	return b.Earlier != nil && b.Earlier.Stopped != "" && b.SameCode
}

// Sightings are what a history knows of a test.
type Sightings struct {
	// Failing and Passing hold the fingerprints of the test's latest failing and passing runs.
	Failing []map[string]string `json:"failing"`
	Passing []map[string]string `json:"passing"`
	// Seed, Workers, Company and Failures describe the run in which the test last failed.
	Seed     string           `json:"seed,omitempty"`
	Workers  int              `json:"workers,omitzero"`
	Company  Company          `json:"company,omitzero"`
	Failures []result.Failure `json:"failures,omitempty"`
	// Commit is that run's, unless its working tree differed from it.
	Commit string `json:"commit,omitempty"`
	// Files are the address of that run, and the files that the failure left.
	Files []string `json:"files,omitempty"`
	// InCI means that some of the test's latest runs were CI's.
	InCI bool `json:"inCI"`
}

// fewestRepeats is the lowest Brief.Repeat that is used, since nothing can be told apart from a single run.
const fewestRepeats = 2

// Run makes the checks, cheapest first, until the evidence decides.
// If ctx ends first, the note is partial, and has only the causes that were confirmed by then.
func Run(ctx context.Context, lab Lab, brief Brief) (Note, error) {
	brief.Repeat = max(brief.Repeat, fewestRepeats)
	start := brief.Now()
	r := &runbook{
		trials:  newTrialRunner(ctx, lab, brief.Pace),
		brief:   brief,
		note:    Note{Test: brief.Test, HashSeed: SteadyHashSeed},
		seeking: result.Failed,
		alone:   aloneLog{failures: failureLog{}},
		suite:   suiteLog{others: brief.neighbours()},
		dice:    rand.New(rand.NewPCG(1, 1)), //nolint:gosec // the same turns each time, so that a triage can be repeated
		seeds:   map[Lever]*Tally{},
	}

	r.investigate()
	if err := r.trials.err; err != nil {
		labFailed := ctx.Err() == nil
		if labFailed {
			return Note{}, err
		}
		r.note.Stopped = err.Error()
	}
	r.logSeeds()

	if len(r.note.Findings) == 0 || r.note.Failure.Kind == "" {
		r.note.Failure = r.leadWithoutFinding()
	}
	if sporadic, hasFailed := r.trials.sporadics.mostTelling(); hasFailed && !r.note.HasBaseline() {
		r.note.Sporadic = &sporadic
	}
	r.note.conclude()
	// The evidence has decided by now. If time runs out here, only the command is lost.
	if len(r.note.Findings) > 0 {
		r.findCommand(&r.note.Findings[0])
	}

	for _, failed := range r.alone.failed[:min(len(r.alone.failed), soloRuns)] {
		r.note.Solo.add(failed)
	}
	r.note.FailedCases = r.trials.failedCases
	r.note.Runs = r.trials.runs
	r.note.Seconds = brief.Now().Sub(start).Seconds()
	return r.note, nil
}

// leadWithoutFinding returns the most telling failure of any trial. If none failed, it returns the history's failure.
func (r *runbook) leadWithoutFinding() Lead {
	if len(r.trials.failures) > 0 {
		return r.trials.failures.lead()
	}
	return newLead(r.brief.Failures, r.brief.Files)
}
