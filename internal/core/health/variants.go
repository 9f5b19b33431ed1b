package health

import (
	"maps"
	"slices"
	"time"

	"sickbay/internal/core/rule"
)

// leadIn is how long before a test's first failure its passes still count, as those of the same build's other jobs must.
const leadIn = 24 * time.Hour

// ByVariant counts a test's executions in each variant since it began to fail within the window, in the order of their names.
// Earlier passes are left out: a variant that last ran before the flake came in says nothing of it.
func (l *Log) ByVariant(test TestNumber, now time.Time) []rule.VariantTally {
	tallies := map[string]rule.VariantTally{}
	var firstFailed time.Time
	for _, incident := range l.Incidents(test, now.Add(-Window)) {
		if !incident.bearsOnVariant() {
			continue
		}
		if firstFailed.IsZero() {
			firstFailed = incident.Run.Started
		}
		tally := tallies[incident.Run.Variant]
		tally.Failed++
		tallies[incident.Run.Variant] = tally
	}
	if firstFailed.IsZero() {
		return nil
	}

	for _, run := range runsSince(l.runs, firstFailed.Add(-leadIn)) {
		if run.Ran(test) && !run.failed.has(test) {
			tally := tallies[run.Variant]
			tally.Passed++
			tallies[run.Variant] = tally
		}
	}

	var list []rule.VariantTally
	for _, variant := range slices.Sorted(maps.Keys(tallies)) {
		tally := tallies[variant]
		tally.Variant = variant
		list = append(list, tally)
	}
	return list
}

// bearsOnVariant reports whether a failure could be its variant's doing. An outage is not, and nor is a commit that broke
// the test in all of several jobs, unless a pass has since proven that to be chance.
func (in *Incident) bearsOnVariant() bool {
	if in.Run.Outage {
		return false
	}
	ran, hard := in.InBuild()
	brokeEverywhere := ran > 1 && hard == ran
	if !brokeEverywhere {
		return true
	}
	_, isFlake := in.provenOnSameCode()
	return isFlake
}
