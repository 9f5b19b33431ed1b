package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
)

const (
	// Together, so many runs would show a failure rate of 1% with a chance of 95%. Each kind has its own share, since the
	// runs alone may be far quicker, but all have one hash seed.
	mostRunsAlone, mostRunsAsUsual = 200, 100
	// mostConstantFailures is how often the subject may fail with no pass, before some conditions are given up.
	mostConstantFailures = 10
)

// A FlakeSearch is what SeekFlake found.
type FlakeSearch struct {
	// Found means that the subject both passed and failed in the way that was sought, with nothing changed.
	Found bool
	// Tally counts the runs under those conditions, or else all that were made.
	Tally
}

// A seeking is the search for a flake under one set of conditions.
type seeking struct {
	conditions Conditions
	mostRuns   int
	tally      Tally
	spent      time.Duration
	// unseen are the signatures that no failure has had yet.
	unseen []result.Signature
}

func (s *seeking) isFound() bool { return s.tally.isMixed() && len(s.unseen) == 0 }

func (s *seeking) isSpent() bool {
	alwaysFails := s.tally.passed() == 0 && s.tally.Runs >= mostConstantFailures
	return alwaysFails || s.tally.Runs >= s.mostRuns
}

// SeekFlake runs the subject, alone and after some tests, until it has both passed and failed with some signatures.
// Each run has a process of its own, since a second run in one process can fail a test that is sound.
// If ctx ends first, it returns what it has seen so far. If the subject does not run, the error is a NeverRan.
func SeekFlake(ctx context.Context, lab Lab, pace Pace, earlier []Ref, signatures []result.Signature) (FlakeSearch, error) {
	asUsual := after(earlier, "")
	asUsual.Fresh = true
	open := []*seeking{
		{conditions: alone, mostRuns: mostRunsAlone, unseen: slices.Clone(signatures)},
		{conditions: asUsual, mostRuns: mostRunsAsUsual, unseen: slices.Clone(signatures)},
	}

	trials := newTrialRunner(ctx, lab, pace)
	var all Tally
	for len(open) > 0 {
		// The conditions share the time equally, so that a slow company does not crowd out the runs alone.
		s := slices.MinFunc(open, func(a, b *seeking) int { return cmp.Compare(a.spent, b.spent) })
		start := pace.Now()
		observed := trials.once("seeking a flake", s.conditions, &s.tally)
		s.spent += max(pace.Now().Sub(start), time.Nanosecond)

		switch {
		case ctx.Err() != nil:
			return FlakeSearch{Tally: all}, nil //nolint:nilerr // The end of its time is how a search often ends.
		case trials.stopped():
			return FlakeSearch{Tally: all}, trials.err
		case !observed.ran():
			return FlakeSearch{Tally: all}, NeverRan{Trouble: observed.Trouble}
		}

		all.add(observed.failed())
		if s.note(observed); s.isFound() {
			trials.repeat("measuring its rate", s.conditions, &s.tally, soloRuns, func(Observation) bool { return false })
			return FlakeSearch{Found: true, Tally: s.tally}, nil
		}
		open = slices.DeleteFunc(open, (*seeking).isSpent)
	}
	return FlakeSearch{Tally: all}, nil
}

// note takes in the signatures of a trial's failures.
func (s *seeking) note(observed Observation) {
	if !observed.failed() {
		return
	}
	failed := result.Result{Attempts: []result.Attempt{{Failures: observed.Failures}}}
	for _, seen := range failed.Signatures() {
		s.unseen = slices.DeleteFunc(s.unseen, func(sought result.Signature) bool { return unsigned(sought) == unsigned(seen) })
	}
}

// unsigned returns a signature without minus signs. It has no numbers, but a hash or a random value has either sign by chance.
func unsigned(signature result.Signature) string {
	return strings.ReplaceAll(string(signature), "-", "")
}
