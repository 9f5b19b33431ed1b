package health

import (
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// AddFind adds a test that a hunt has shown to be flaky, failing with a signature. Finds must be added oldest first.
//
// A hunt provokes failures, so a find is a flake and nothing else. Its run is not among the log's,
// and so counts toward no rate, streak or number of failures.
func (l *Log) AddFind(test TestNumber, run *Run, signature result.Signature) {
	incident := &Incident{
		FailedTest:   FailedTest{Test: test, Signatures: []result.Signature{signature}},
		Run:          run,
		signatureIDs: []string{signature.ID()},
	}
	if l.finds == nil {
		l.finds = map[TestNumber]Flakes{}
	}

	// A nightly hunt finds the same flake every night, which is no more evidence than finding it once.
	others := slices.DeleteFunc(l.finds[test], func(earlier Flake) bool { return earlier.Signatures[0] == signature })
	l.finds[test] = append(others, Flake{Incident: incident, Proven: run.Started, Hunted: true})
}

// withFinds returns some flakes of a test together with its finds of some time before now, oldest first.
func (l *Log) withFinds(flakes Flakes, test TestNumber, now time.Time, within time.Duration) Flakes {
	for _, find := range l.finds[test] {
		if now.Sub(find.Proven) > within {
			continue
		}
		place := len(flakes)
		for place > 0 && flakes[place-1].Run.Started.After(find.Proven) {
			place--
		}
		flakes = slices.Insert(flakes, place, find)
	}
	return flakes
}

// inRuns returns the flakes that no hunt provoked.
func (flakes Flakes) inRuns() Flakes {
	return slices.DeleteFunc(slices.Clone(flakes), func(f Flake) bool { return f.Hunted })
}
