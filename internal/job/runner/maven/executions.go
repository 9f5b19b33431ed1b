package maven

import (
	"slices"

	"sickbay/internal/core/result"
)

// joinExecutions adds an execution's rounds to those of earlier ones. A test that several run keeps the rounds of only one,
// since further rounds would pass for repeats in the same JVM. That is the first in which it failed, if there is one.
func joinExecutions(earlier, later []moduleResult) []moduleResult {
	before, now := outcomesOf(earlier), outcomesOf(later)
	// A new failure keeps the tests that ran around it, so that their order is a true one.
	isNewFailure := func(r moduleResult) bool { return r.Fails() && before[r.key()] != result.Failed }
	hasNewFailure := slices.ContainsFunc(later, isNewFailure)

	laterCounts := func(r moduleResult) bool {
		outcome, isInLater := now[r.key()]
		earlierOutcome, isInEarlier := before[r.key()]
		if !isInEarlier || earlierOutcome == result.Skipped {
			return isInLater
		}
		return earlierOutcome != result.Failed && isInLater && outcome != result.Skipped && hasNewFailure
	}
	earlierCounts := func(r moduleResult) bool { return !laterCounts(r) }
	return slices.Concat(slices.DeleteFunc(earlier, laterCounts), slices.DeleteFunc(later, earlierCounts))
}

// outcomesOf returns each test's outcome in some rounds, by its key. A failure outweighs a pass, and that a skip.
func outcomesOf(rounds []moduleResult) map[string]result.Outcome {
	outcomes := map[string]result.Outcome{}
	for _, r := range rounds {
		known, isKnown := outcomes[r.key()]
		if !isKnown || known == result.Skipped || r.Outcome == result.Failed {
			outcomes[r.key()] = r.Outcome
		}
	}
	return outcomes
}

// key tells a test from all others in a build.
func (r moduleResult) key() string { return r.module + "\x00" + r.Scope + "\x00" + r.Name() }
