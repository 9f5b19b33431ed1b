package blame

import (
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// Near is how many commits before the base a trusted run may be, and still stand for it.
const Near = 50

// A Trail is what the trusted runs of one variant say of one test, at a change's base commit and before it.
type Trail struct {
	// Base is the commit without the change, or "" if that is not known.
	Base string
	// Stops are the base and its ancestors that have a trusted run, nearest first.
	Stops []Stop
	// FixedAt is a commit after the base on which the branch last ran the test, if it passed there.
	FixedAt string

	// FlakeSignatures are the IDs of the signatures of the test's proven flakes, and FlakeEvidence says how those are proven.
	FlakeSignatures []string
	FlakeEvidence   string
}

// A Stop is what the trusted runs of one commit did with a test.
type Stop struct {
	Commit string
	// Distance is 0 for the base itself, and counts up through its ancestors.
	Distance int
	// Whole means that one of the runs was of the whole suite, so that a test which it lacks did not run on that commit.
	Whole bool

	// Passed means that an attempt passed.
	Passed bool
	// Failures counts the executions in which no attempt passed. FirstFailed is when the earliest of those started.
	Failures    int
	FirstFailed time.Time
	// Signatures are the IDs of the signatures of those failures.
	Signatures []string
}

func (s Stop) ran() bool { return s.Passed || s.Failures > 0 }

// isBroken reports whether the test failed on the commit, and never passed there.
func (s Stop) isBroken() bool { return s.Failures > 0 && !s.Passed }

// compared returns the position of the stop that stands for the base, and whether there is one.
// That is the nearest on which the test ran. If it has never run, it is the nearest that would have had it.
func (t Trail) compared() (position int, found bool) {
	position = slices.IndexFunc(t.Stops, Stop.ran)
	if position < 0 {
		position = slices.IndexFunc(t.Stops, func(s Stop) bool { return s.Whole })
	}
	return position, position >= 0 && t.Stops[position].Distance <= Near
}

// A streak is some commits in a row on which a test failed.
type streak struct {
	// lastGood is the commit before those, or "" if the trail does not reach it.
	lastGood string
	firstBad string
	since    time.Time
	failures int
}

// streakOf returns the streak with which some stops start. isBad says whether a commit on which the test ran belongs to it.
func streakOf(stops []Stop, isBad func(Stop) bool) streak {
	var s streak
	for _, stop := range stops {
		switch {
		case !stop.ran():
			// The test may have been added after this commit. If it turns out to have run before, it was only left out.
			if stop.Whole && s.lastGood == "" {
				s.lastGood = stop.Commit
			}
		case isBad(stop):
			s.lastGood = ""
			s.firstBad = stop.Commit
			s.failures += stop.Failures
			if s.since.IsZero() || stop.FirstFailed.Before(s.since) {
				s.since = stop.FirstFailed
			}
		default:
			s.lastGood = stop.Commit
			return s
		}
	}
	return s
}

// SignatureIDs returns the IDs of some signatures.
func SignatureIDs(signatures []result.Signature) []string {
	var ids []string
	for _, signature := range signatures {
		ids = append(ids, signature.ID())
	}
	return ids
}

// allAmong reports whether each of some signatures is in a list.
func allAmong(signatures, list []string) bool {
	for _, signature := range signatures {
		if !slices.Contains(list, signature) {
			return false
		}
	}
	return true
}
