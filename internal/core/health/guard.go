package health

import (
	"maps"
	"slices"
	"sort"
	"time"

	"sickbay/internal/core/rule"
)

// Proofs are what an evidence guard needs to know of a test's flakes.
type Proofs struct {
	Signatures map[string]time.Time `json:"signatures,omitempty" doc:"For the ID of each failure signature, when a flake with that signature was last proven"`
	Spotless   bool                 `json:"spotless,omitzero" doc:"All the test's failures of the last 30 days are proven flakes"`
	Record     rule.FlakeRecord     `json:"record,omitzero" doc:"The test's runs up to its last failure, in the variant where it fails most"`
}

// proofs sums up a test's flakes for a guard.
func (l *Log) proofs(test TestNumber, flakes Flakes, now time.Time) Proofs {
	from := now.Add(-Window)

	// A flake that was proven within the window may have failed before it.
	inRuns := flakes.inRuns()
	older := sort.Search(len(inRuns), func(i int) bool { return !inRuns[i].Run.Started.Before(from) })
	flakesInWindow := len(inRuns) - older
	failuresInWindow := len(l.Incidents(test, from))

	// A find vouches for its own signature. A test that has flaked only in hunts has no record to vouch for others.
	onlyHunted := len(inRuns) == 0 && len(flakes) > 0
	return Proofs{
		Signatures: flakes.Signatures(),
		Spotless:   flakesInWindow == failuresInWindow && !onlyHunted,
		Record:     l.worstRecord(test, now),
	}
}

// mostRecorded is how many of a test's executions its record counts.
const mostRecorded = 100

// worstRecord returns a test's record on the line where it has failed most often.
func (l *Log) worstRecord(test TestNumber, now time.Time) (worst rule.FlakeRecord) {
	for _, line := range l.linesWithFailures(test, now) {
		if record := recordOn(line, test); record.Failed > worst.Failed {
			worst = record
		}
	}
	return worst
}

// recordOn counts a test's executions among some runs, back from its last failure. A record that also
// counted the passes since would change with each run, and every one of a suite's alarms would be stored again.
func recordOn(line []*Run, test TestNumber) (record rule.FlakeRecord) {
	for run := range executions(test, slices.Backward(line)) {
		if run.Outage {
			continue
		}
		if run.failed.has(test) {
			record.Failed++
		}
		if record.Failed > 0 {
			record.Runs++
		}
		if record.Runs == mostRecorded {
			break
		}
	}
	return record
}

// These are the most hard failures that a guard allows among a test's last executions.
const (
	mostHardFailures = 2
	// A monitor that trusts a test's record excuses more kinds of failure, and in return allows fewer hard ones.
	mostHardFailuresOnTrust = 1
)

// Guard returns the evidence guard for a test that has some proofs. Log.Weigh completes it.
func (m Monitor) Guard(proofs Proofs, now time.Time) *rule.Evidence {
	guard := &rule.Evidence{AnySignature: m.AnySignature, MostHard: mostHardFailures, MostFailing: m.MostFailing}
	guard.Record = proofs.Record
	if m.TrustRecord {
		guard.AnySignature = m.AnySignature || proofs.Spotless
		guard.MostHard = mostHardFailuresOnTrust
	}

	for _, id := range slices.Sorted(maps.Keys(proofs.Signatures)) {
		if now.Sub(proofs.Signatures[id]) <= Window {
			guard.Signatures = append(guard.Signatures, id)
		}
	}
	return guard
}

// CompleteGuard adds two facts from the log to a test's guard: how many of its last executions were hard
// failures, and whether its last execution in a variant was one. The facts of several logs add up.
func (l *Log) CompleteGuard(guard *rule.Evidence, test TestNumber, variant string, now time.Time) {
	seen := 0
	seenInVariant := false
	for run, hard := range executions(test, slices.Backward(runsSince(l.runs, now.Add(-Window)))) {
		seen++
		if hard && seen <= rule.LastExecutions {
			guard.Hard = min(guard.Hard+1, rule.LastExecutions)
		}

		if run.Variant == variant && !seenInVariant {
			seenInVariant = true
			guard.FailedLast = guard.FailedLast || hard
		}

		if seen >= rule.LastExecutions && seenInVariant {
			return
		}
	}
}
