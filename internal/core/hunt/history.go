package hunt

import (
	"slices"

	"sickbay/internal/core/result"
)

// A sighting is what one sweep showed of one test.
type sighting struct {
	variation *variation
	outcomes  roundOutcomes
	// results are more than one if tests share a name.
	results []*result.Result
	// earlier are the units that had run before the test, in its process.
	earlier []*test
}

// A history sums up some sightings of a test.
type history struct {
	failing, passing outcomeRecord
	// changes counts how often the outcome differed from the one before it, over all rounds of all sweeps.
	changes    int
	failedLast bool
	// failedUnder counts, for each variation, the sweeps in which the test failed.
	failedUnder map[*variation]int
	// failure is the test's first failed result.
	failure *result.Result
}

// An outcomeRecord says when a test has had one outcome.
type outcomeRecord struct {
	sweeps int
	// variation and round are those in which it first came. Rounds count from 0.
	variation *variation
	round     int
	// earlier are the units that had run before the test then, in its process.
	earlier []*test
	// misses counts the sweeps that were made to bring the outcome about again, and did not.
	misses int
}

func (h *history) add(seen sighting) {
	hasOutcome := h.failing.sweeps+h.passing.sweeps > 0
	for _, failed := range seen.outcomes {
		if hasOutcome && failed != h.failedLast {
			h.changes++
		}
		h.failedLast = failed
		hasOutcome = true
	}

	for _, failed := range []bool{true, false} {
		round := slices.Index(seen.outcomes, failed)
		if round < 0 {
			continue
		}
		record := h.recordOf(failed)
		if record.sweeps == 0 {
			*record = outcomeRecord{variation: seen.variation, round: round, earlier: seen.earlier}
		}
		record.sweeps++
	}

	if !seen.outcomes.anyFailed() {
		return
	}
	if h.failure == nil {
		h.failure = seen.results[slices.IndexFunc(seen.results, (*result.Result).FailedAnAttempt)]
		h.failedUnder = map[*variation]int{}
	}
	h.failedUnder[seen.variation]++
}

func (h *history) recordOf(failed bool) *outcomeRecord {
	if failed {
		return &h.failing
	}
	return &h.passing
}

const (
	// An outage, such as a database that is down for a while, changes a healthy test's outcome twice, and no more.
	changesToConfirm = 3
	// sweepsToConfirm is in how many sweeps each outcome must have come.
	sweepsToConfirm = 2
)

// isMixedAgain reports whether both outcomes have come again, in turns. A triage's word would not do in place of that,
// since a triage that meets the end of an outage finds a cause in a healthy test.
func (h *history) isMixedAgain() bool {
	return h.changes >= changesToConfirm && min(h.failing.sweeps, h.passing.sweeps) >= sweepsToConfirm
}

// needsFailure reports whether a failure, and not a pass, is what would bring the history nearer to being mixed again.
func (h *history) needsFailure() bool {
	if h.changes < changesToConfirm {
		return !h.failedLast
	}
	return h.failing.sweeps < sweepsToConfirm
}
